/** The radix sort and the hash map beside JavaScript's own, with their results compared. */

import { deepStrictEqual } from 'node:assert';
import { createDevice, randomBits, sequence, u32 } from 'tilework';
import { radixSort } from 'tilework/collections';
import { contest, type Entrants, target, timed } from '../contest.ts';
import { mapKernels } from '../programs/collections.ts';
import { type Settings, THREADS } from '../settings.ts';

/** A turn is a call that warms up, and then the best of this many. */
const CALLS = 2;

export async function sort({ kinds, rounds, quick }: Settings): Promise<void> {
  const list = Uint32Array.from({ length: quick ? 1e5 : 1e7 }, (_, k) => randomBits(1, k, 0));
  const sorted = list.slice();
  const peer = 'Uint32Array.prototype.sort';
  const entrants: Entrants = {
    [peer]() {
      sorted.set(list);
      return timed(() => sorted.sort());
    },
  };
  for (const kind of kinds) {
    entrants[kind] = async () => {
      const device = await createDevice({ kind, threads: THREADS });
      const keys = device.buffer(u32, list.length);
      const program = radixSort(keys);
      const seconds = await bestOf(async () => {
        await keys.write(list);
        return timed(() => device.run(program));
      });
      deepStrictEqual(await keys.read(), sorted, 'it differs from the peer');
      await device.dispose();
      return seconds;
    };
  }
  const best = await contest(`Sorting ${list.length.toLocaleString('en')} random u32 keys`, entrants, rounds);
  for (const kind of kinds) target(`${kind} / sort`, best(peer) / best(kind), 'x', { least: 5 });
}

/** Each entrant starts by making an empty map. The keys are distinct, and small enough that V8 does not box them. */
export async function hashMap({ kinds, rounds, quick }: Settings): Promise<void> {
  const count = quick ? 1e4 : 1e6;
  const list = Uint32Array.from({ length: count }, (_, k) => Math.imul(k, 0x2545f491) & (2 ** 30 - 1));
  const asked = list.map((_, k) => list[randomBits(2, k, 0) % count]);
  let expected = 0;
  const inMap = (): void => {
    const map = new Map<number, number>();
    for (let i = 0; i < count; i++) map.set(list[i], i);
    let total = 0;
    for (let i = 0; i < count; i++) total = (total + (map.get(asked[i]) ?? 0)) | 0;
    expected = total >>> 0;
  };
  const entrants: Entrants = { Map: () => bestOf(() => timed(inMap)) };
  const { Table, insert, lookUp } = mapKernels(count);
  for (const kind of kinds) {
    entrants[kind] = async () => {
      const device = await createDevice({ kind, threads: THREADS });
      const [keys, queries, total] = [device.buffer(u32, list), device.buffer(u32, asked), device.buffer(u32, 1)];
      const seconds = await bestOf(() =>
        timed(async () => {
          const table = device.buffer(Table, 1);
          const work = sequence(
            insert.over(count, { keys, table }),
            lookUp.over(count, { keys: queries, table, total }),
          );
          await device.run(work);
          table.dispose();
        }),
      );
      deepStrictEqual((await total.read())[0], expected, 'it differs from the peer');
      await device.dispose();
      return seconds;
    };
  }
  const size = count.toLocaleString('en');
  const best = await contest(`${size} inserts into a new map, and ${size} look-ups in random order`, entrants, rounds);
  for (const kind of kinds) target(`${kind} / Map`, best('Map') / best(kind), 'x', { least: 5 });
}

async function bestOf(call: () => Promise<number>): Promise<number> {
  await call();
  let seconds = Infinity;
  for (let k = 0; k < CALLS; k++) seconds = Math.min(seconds, await call());
  return seconds;
}
