/** A *program* is a tree of launches and control flow. A device runs the whole of it with no trip to the host. */

import { DeviceBuffer } from '../data/buffer.ts';
import { describe } from '../data/schema.ts';
import type { Launch } from './launch.ts';

/** A buffer of one scalar, which is true unless it is 0, NaN or false. A reduction usually fills it. */
export type Flag = DeviceBuffer;

export type Program =
  | Launch
  | { readonly kind: 'sequence'; readonly parts: readonly Program[] }
  | { readonly kind: 'repeat'; readonly count: number; readonly body: Program }
  | { readonly kind: 'repeatWhile'; readonly condition: Program; readonly flag: Flag; readonly body: Program }
  | { readonly kind: 'when'; readonly flag: Flag; readonly body: Program; readonly otherwise: Program };

/** Runs programs one after another. */
export function sequence(...parts: readonly Program[]): Program {
  for (const [k, part] of parts.entries()) requireProgram(part, `argument ${k + 1} of sequence`);
  return { kind: 'sequence', parts };
}

export function repeat(count: number, body: Program): Program {
  if (!Number.isSafeInteger(count) || count < 0)
    throw new RangeError(`repeat's count must be a whole number from 0, not ${describe(count)}`);
  requireProgram(body, "repeat's body");
  return { kind: 'repeat', count, body };
}

/**
 * Runs `condition`, and then, as long as that leaves `flag` true, `body` and `condition` again.
 *
 * @example
 * repeatWhile(compare.over(n, { now, next, moving }), moving, relax.over(n, { now, next }));
 */
export function repeatWhile(condition: Program, flag: Flag, body: Program): Program {
  requireProgram(condition, "repeatWhile's condition");
  requireFlag(flag, "repeatWhile's flag");
  requireProgram(body, "repeatWhile's body");
  return { kind: 'repeatWhile', condition, flag, body };
}

/** Runs `body` if `flag` is true when the program gets here, and else `otherwise`. */
export function when(flag: Flag, body: Program, otherwise: Program = sequence()): Program {
  requireFlag(flag, "when's flag");
  requireProgram(body, "when's body");
  requireProgram(otherwise, "when's third argument");
  return { kind: 'when', flag, body, otherwise };
}

export function requireProgram(value: unknown, what: string): asserts value is Program {
  if (['launch', 'sequence', 'repeat', 'repeatWhile', 'when'].includes((value as Program | undefined)?.kind as string))
    return;
  const found =
    typeof (value as { over?: unknown } | undefined)?.over === 'function'
      ? 'a kernel without its arguments'
      : describe(value);
  throw new TypeError(`${what} must be a program, such as myKernel.over(count, { ... }), not ${found}`);
}

function requireFlag(flag: unknown, what: string): void {
  if (flag instanceof DeviceBuffer && flag.schema.kind === 'scalar' && flag.length === 1) return;
  throw new TypeError(`${what} must be a buffer of one scalar, such as device.buffer(bool, 1)`);
}
