/** Splits an access into the parts of a processor's addressing mode. */

import { constantOf, isOperation } from '../identities.ts';
import type { Value } from '../ir.ts';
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
