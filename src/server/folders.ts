import { fileURLToPath } from 'node:url';

/** Where `vite build` puts the page. */
export const SITE_DIR: string = fileURLToPath(new URL('../../dist', import.meta.url));

/** Where hub files are kept unless `--models` names another folder. */
export const MODELS_DIR: string =
  process.env.DECODESCOPE_MODELS || fileURLToPath(new URL('../../models/hub', import.meta.url));
