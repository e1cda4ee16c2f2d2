/** Splits an access into the parts of a processor's addressing mode. */

import { sizeOf } from '../../data/layout.ts';
import { constantOf, isOperation } from '../identities.ts';
import type { Instruction, Value } from '../ir.ts';
import { HEAP_ADDRESS } from '../machine.ts';

/** The address is `column + (index << shift) + offset`, and what comes before the offset is never negative. */
export interface Address {
  readonly column: Value;
  readonly index?: Value;
  readonly shift: number;
  readonly offset: number;
}

export function addressOf([column, whole]: readonly Value[], size: number): Address {
  const shift = Math.log2(size);
  let index: Value | undefined = whole;
  let offset = 0;
  while (index) {
    const sum: boolean = isOperation(index, 'add');
    const constant = constantOf(sum ? index.args[1] : index);
    if (constant === undefined || constant < 0 || offset + constant * size > HEAP_ADDRESS / 2) break;
    offset += constant * size;
    index = sum ? index.args[0] : undefined;
  }
  return { column, index, shift, offset };
}

/** A quad's address is `column + index * stride + offset`. */
export function quadsOf({ kind, args, storage, width, entry }: Instruction & { kind: 'loadQuads' | 'storeQuads' }): {
  indices: readonly Value[];
  stride: number;
  offset: number;
} {
  const indices = args.slice(1, kind === 'storeQuads' ? -1 : undefined);
  return { indices, stride: width * sizeOf(storage), offset: entry * sizeOf(storage) };
}

/** Which 32-bit word of two parts, of `words` each, goes to `word` of their zip. */
export function zippedWord(word: number, words: number, wide: boolean, high: boolean): number {
  const [source, within] = wide ? [(word >> 1) & 1, word & 1] : [word & 1, (word >> 1) & 1];
  return source * words + (word & ~3) + (high ? 2 : 0) + within;
}
