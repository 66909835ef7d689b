export const RUN_FILE_EXTENSION = '.decodescope';
export const EVALUATION_FILE_EXTENSION = '.decodescope-eval';
export const SPREAD_FILE_EXTENSION = '.decodescope-spread';
