// The hash map's kernels that are timed.
import { atomic, input, kernel, sum, u32 } from 'tilework';
import { hashMap } from 'tilework/collections';

export function mapKernels(capacity: number) {
  const Table = hashMap(u32, u32, capacity);
  return {
    Table,
    insert: kernel({ keys: input(u32), table: atomic(Table) }, (i, { keys, table }) => {
      'use kernel';
      table[0].set(keys[i], i);
    }),
    lookUp: kernel({ keys: input(u32), table: input(Table), total: sum(u32) }, (i, { keys, table, total }) => {
      'use kernel';
      total.add(table[0].get(keys[i]) ?? 0);
    }),
  };
}
