import react from '@vitejs/plugin-react';
import { defineConfig } from 'vitest/config';
import { mirrorPlugin } from './src/server/vite-plugin.ts';

export default defineConfig({
  base: './',
  plugins: [react(), mirrorPlugin()],
  worker: { format: 'es' },
  build: { target: 'es2023' },
  test: { include: ['tests/**/*.test.ts'], testTimeout: 60_000, hookTimeout: 60_000 },
});
