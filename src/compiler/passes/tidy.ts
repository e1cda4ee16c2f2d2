/** Simplifying leaves dead code, so the two passes go together. */

import type { Block } from '../ir.ts';
import { removeDeadCode } from './dead-code.ts';
import { simplify } from './simplify.ts';

export function tidy(body: Block): Block {
  return removeDeadCode(simplify(body));
}
