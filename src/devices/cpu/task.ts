/** Lays out a launch for the workers: its argument block, and room for its reductions' partials. */

import { identityOf, JOINER_OF, typeOfStorage } from '../../compiler/ir.ts';
import { chunkSizeFor, HEADER, slotOffsets } from '../../compiler/machine.ts';
import { isReduction } from '../../data/access.ts';
import type { Column } from '../../data/layout.ts';
import type { BufferArgument, Launch } from '../../program/launch.ts';
import { allocationOf } from '../store.ts';
import type { Compiled } from './kernel-cache.ts';
import type { Memory } from './memory.ts';
import type { Place, Task, Total } from './protocol.ts';
import type { Segments } from './segments.ts';

/** `allocate` gives the address of a block that lasts for the run. */
export function createTask(
  memory: Memory,
  allocate: (bytes: number) => number,
  launch: Launch,
  { bindings, code }: Compiled,
  index: number,
): Task {
  const [sizeX, sizeY = 1, sizeZ = 1] = launch.size;
  const invocations = sizeX * sizeY * sizeZ;
  const chunkSize = launch.kernel.launch === 'vertex' ? 1 : chunkSizeFor(invocations);
  const chunks = Math.ceil(invocations / chunkSize);
  const slots = slotOffsets(bindings);
  const args = allocate(slots[bindings.length]);
  const header = new Uint32Array(HEADER.words);
  for (const [name, value] of Object.entries({ sizeX, sizeY, sizeZ, chunkSize }))
    header[HEADER[name as keyof typeof HEADER]] = value;
  memory.write('u32', args, header);

  const totals: Total[] = [];
  for (const { position, layout } of bindings) {
    const [argument, slot] = [launch.args[position], slots[position]];
    if (argument.kind === 'value') {
      for (const [k, { storage, offset }] of layout.columns.entries())
        memory.write(storage, args + slot + offset, argument.columns[k]);
    } else if (isReduction(argument.mode)) {
      const { columns } = argument.store.layout;
      const partials = allocate(8 * chunks * columns.length);
      const joiner = JOINER_OF[argument.mode];
      memory.write('u32', args + slot, [partials]);
      for (const [k, column] of columns.entries()) {
        const identity = identityOf(joiner, typeOfStorage(column.storage));
        const total = { joiner, identity, partials: partials + 8 * k, stride: columns.length };
        totals.push(Object.assign(placeOf(argument, column), total));
      }
    } else {
      const segments = allocationOf<Segments>(argument.store);
      memory.write('u32', args + slot, [segments.descriptorAddress(argument.segment), segments.lengths.length]);
    }
  }
  return { index, code, args, chunks, totals };
}

/** A column's first entry. Its address is looked up each time it is sent, since a tile's array moves as it grows. */
export function placeOf({ store, segment }: BufferArgument, column: Column = store.layout.columns[0]): Place {
  return {
    get address() {
      return allocationOf<Segments>(store).columnAddress(segment, column);
    },
    storage: column.storage,
  };
}
