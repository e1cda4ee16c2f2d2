/**
 * Gives the buffers that a kernel uses their slots. Each has one to itself if there are enough. If not, the last few
 * slots are shared, and the host copies their buffers in and out around the launch.
 *
 *     a b c d e, 4 slots         =>     [a] [b] [c] [d e]
 */

import { isReduction } from '../../data/access.ts';
import { type Binding, type KernelIr, walk } from '../ir.ts';
import type { Slot } from '../shader.ts';

/** More would copy more buffers, and fewer would hold less. */
const MOST_SHARED_SLOTS = 4;

/** `twins[position]` is the first position that has the same store. WebGPU can bind a store only once if it is written. */
export function assignSlots({ bindings, body }: KernelIr, twins: readonly number[], available: number): Slot[] {
  const used = new Set<Binding>();
  walk(body, (instruction) => 'binding' in instruction && used.add(instruction.binding));
  const updated = new Set<Binding>();
  walk(
    body,
    ({ kind, args: [column] }) => kind === 'atomic' && column.kind === 'column' && updated.add(column.binding),
  );
  // Reductions come last, since they cost the least to copy.
  const buffers = [
    ...bindings.filter((binding) => used.has(binding) && binding.mode !== 'value' && !isReduction(binding.mode)),
    ...bindings.filter(({ mode }) => isReduction(mode)),
  ];
  const stores = [...new Set(buffers.map(({ position }) => twins[position]))];
  const shared = Math.min(stores.length - available, MOST_SHARED_SLOTS, available);
  const firstShared = available - shared;
  const slotOf = ({ position }: Binding): number => {
    const k = stores.indexOf(twins[position]);
    return k < firstShared ? k : firstShared + ((k - firstShared) % shared);
  };
  return Array.from({ length: Math.min(stores.length, available) }, (_, slot) => {
    const members = buffers.filter((binding) => slotOf(binding) === slot);
    const access = members.some((binding) => binding.mode === 'atomic' || updated.has(binding))
      ? 'atomic'
      : members.every(({ mode }) => mode === 'input' || mode === 'incoming')
        ? 'read'
        : 'write';
    return { bindings: members, access };
  });
}
