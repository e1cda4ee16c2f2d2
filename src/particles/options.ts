/** The checks on options, with those that only particles need. */

import * as v from 'valibot';
import { wholeFrom } from '../data/options.ts';

export * from '../data/options.ts';

export const seed = v.pipe(wholeFrom(0), v.maxValue(2 ** 32 - 1, 'must be below 2^32'));

export function has(value: unknown, name: string): boolean {
  return typeof value === 'object' && value !== null && name in value;
}
