// Has Playwright download its Chromium when the machine has no browser for the tests.
import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { chromium } from '@playwright/test';
import { launchOptions } from '../tests/browser.ts';

if (!launchOptions.executablePath && !existsSync(chromium.executablePath())) {
  const { status } = spawnSync('npx playwright install --no-shell chromium', { shell: true, stdio: 'inherit' });
  if (status !== 0) {
    console.error('No browser for the tests. Install Chromium or Chrome, or set CHROME_PATH to one.');
    process.exit(1);
  }
}
