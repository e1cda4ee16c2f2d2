/** The checks on options, with those that only particles need. */

import * as v from 'valibot';
import { finite } from '../data/options.ts';

export * from '../data/options.ts';

export const point = v.object({ x: finite, y: finite, z: finite }, 'must be a vec3');

export function has(value: unknown, name: string): boolean {
  return typeof value === 'object' && value !== null && name in value;
}
