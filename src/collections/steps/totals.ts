/**
 * A tree of *totals* tells each block the sum of those before it. Level 0 has a total for each block, and each later
 * level one for every `FAN` of the level before. The levels lie end to end in one buffer.
 */

import { type ReadonlyElements, scatter } from '../../data/access.ts';
import type { DeviceBuffer } from '../../data/buffer.ts';
import { i32, type Schema } from '../../data/schema.ts';
import { kernel } from '../../program/kernel.ts';
import { type Program, sequence } from '../../program/program.ts';
import type { Blocks } from './blocks.ts';
import { bySchemas } from './workspace.ts';

const FAN_BITS = 6;
const FAN = 1 << FAN_BITS;

const sumLevel = bySchemas((schema: typeof i32) =>
  kernel({ totals: scatter(schema), first: i32, length: i32 }, (k, { totals, first, length }) => {
    'use kernel';
    let total = 0;
    for (let part = FAN * k; part < Math.min(FAN * k + FAN, length); part++) total += totals[first + part];
    totals[first + length + k] = total;
  }),
);

/** `grow` fills the later levels, once level 0 is there. */
export function treeOfTotals(blocks: Blocks, schema: Schema): { totals: DeviceBuffer; grow: Program } {
  const levels: { first: number; length: number }[] = [];
  let [first, length] = [0, blocks.length];
  for (; length > FAN; first += length, length = Math.ceil(length / FAN)) levels.push({ first, length });
  const totals = blocks.space.buffer(schema as typeof i32, first + length);
  const launches = levels.map((level) => sumLevel(schema).over(Math.ceil(level.length / FAN), { totals, ...level }));
  return { totals, grow: sequence(...launches) };
}

export function totalBefore(totals: ReadonlyElements<number>, block: number, blockCount: number): number {
  'use kernel';
  let total = 0;
  for (let at = block, first = 0, length = blockCount; at > 0; at >>= FAN_BITS) {
    for (let k = at & -FAN; k < at; k++) total += totals[first + k];
    first += length;
    length = (length + FAN - 1) >> FAN_BITS;
  }
  return total;
}
