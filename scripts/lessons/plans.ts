import type { Plan } from './plan.ts';
import { POCKET_PLANS } from './pocket-plans.ts';
import { TOKEN_PLANS } from './token-plans.ts';

/** Every lesson, in the order of the page's list. */
export const PLANS: Plan[] = [...TOKEN_PLANS, ...POCKET_PLANS];
