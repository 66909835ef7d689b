import type { Plugin } from 'vite';
import { MODELS_DIR } from './folders.ts';
import { hubEndpoint, MIRROR_PATH, mirror, withMirrorTag } from './mirror.ts';
import { ISOLATION_HEADERS } from './origin.ts';

/** Gives Vite's development server the isolation, the mirror and the tag of `npm start`. */
export function mirrorPlugin(): Plugin {
  return {
    name: 'decodescope-mirror',
    apply: 'serve',
    config: () => ({ server: { headers: ISOLATION_HEADERS, watch: { ignored: ['**/models/hub/**'] } } }),
    transformIndexHtml: withMirrorTag,
    configureServer(server): void {
      server.middlewares.use((request, response, next) => {
        if (!request.url?.startsWith(MIRROR_PATH)) return next();
        void mirror(request, response, { modelsDir: MODELS_DIR, endpoint: hubEndpoint() });
      });
    },
  };
}
