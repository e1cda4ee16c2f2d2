/** Lays out a launch for the workers: its argument block, and room for its reductions' partials. */

import { identityOf, typeOfStorage } from '../../compiler/ir.ts';
import { chunkSizeFor, HEADER, slotOffsets } from '../../compiler/machine.ts';
import { JOINER_OF } from '../../compiler/passes/chunk.ts';
import { isReduction } from '../../data/access.ts';
import type { Column } from '../../data/layout.ts';
import type { BufferArgument, Launch } from '../../program/launch.ts';
import { allocationOf } from '../store.ts';
import type { Heap } from './heap.ts';
import type { Compiled } from './kernel-cache.ts';
import type { Place, Task, Total } from './protocol.ts';
import type { Segments } from './segments.ts';

/** `allocate` gives the address of a block that lasts for the run. */
export function createTask(
  heap: Heap,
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
  const words = heap.view('u32', args, slots[bindings.length] / 4);
  for (const [name, value] of Object.entries({ sizeX, sizeY, sizeZ, chunkSize }))
    words[HEADER[name as keyof typeof HEADER]] = value;

  const totals: Total[] = [];
  for (const { position, layout } of bindings) {
    const [argument, slot] = [launch.args[position], slots[position]];
    if (argument.kind === 'value') {
      for (const [k, { storage, offset, width }] of layout.columns.entries())
        heap.view(storage, args + slot + offset, width).set(argument.columns[k]);
    } else if (isReduction(argument.mode)) {
      const { columns } = argument.store.layout;
      const partials = allocate(8 * chunks * columns.length);
      const joiner = JOINER_OF[argument.mode];
      words[slot / 4] = partials;
      for (const [k, column] of columns.entries()) {
        const identity = identityOf(joiner, typeOfStorage(column.storage));
        const total = { joiner, identity, partials: partials + 8 * k, stride: columns.length };
        totals.push(Object.assign(placeOf(argument, column), total));
      }
    } else {
      const segments = allocationOf<Segments>(argument.store);
      words.set([segments.descriptorAddress(argument.segment), segments.lengths.length], slot / 4);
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
