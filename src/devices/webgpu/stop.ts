/** What the host does when a launch has stopped a batch: it words the failure, or grows the arrays that ran short. */

import { CONTROL, MARK, MOST_RECORDS, RECORD } from '../../compiler/shader.ts';
import { doubleFromWords, singleFromBits } from '../../math/bits.ts';
import { errorIn, type Launch, tileOf } from '../../program/launch.ts';
import { allocationOf } from '../store.ts';
import type { Link } from './link.ts';
import type { Compiled } from './pipelines.ts';
import type { GpuSegments } from './segments.ts';

/** That of the lowest invocation that left a record. */
export async function failureOf(
  link: Link,
  control: GPUBuffer,
  recorded: number,
  launch: Launch,
  { failures }: Compiled,
): Promise<Error> {
  const count = Math.min(recorded, MOST_RECORDS);
  const memory = await link.read(control, [{ start: CONTROL.records, words: count * RECORD.words }]);
  const records = Array.from({ length: count }, (_, k) => new Int32Array(memory, 4 * k * RECORD.words, RECORD.words));
  const record = records.reduce((a, b) => (b[RECORD.invocation] < a[RECORD.invocation] ? b : a));
  const { site, types } = failures[record[RECORD.site] - 1];
  const values = types.map((type, k) => {
    const [word, next] = record.subarray(RECORD.values + 2 * k);
    return { bool: word, i32: word, u32: word >>> 0, f32: singleFromBits(word), f64: doubleFromWords(word, next) }[
      type
    ];
  });
  return errorIn(launch, record[RECORD.invocation], site.location, site.explain(values), site.advice);
}

export async function growShort(link: Link, control: GPUBuffer, launch: Launch): Promise<void> {
  const { size, args } = launch;
  const count = size.reduce((a, b) => a * b);
  const tiles = size[size.length - 1];
  const marks = new Int32Array(await link.read(control, [{ start: CONTROL.work, words: MARK.words * count }]));
  for (const [position, argument] of args.entries()) {
    const wishes: number[] = Array(tiles).fill(0);
    for (let k = 0; k < count; k++) {
      const tile = tileOf(launch, k);
      if (marks[MARK.words * k + MARK.binding] === position + 1)
        wishes[tile] = Math.max(wishes[tile], marks[MARK.words * k + MARK.wanted]);
    }
    const most = wishes.reduce((a, b) => Math.max(a, b));
    if (argument.kind !== 'buffer' || most === 0) continue;
    const { store, mode } = argument;
    allocationOf<GpuSegments>(store).grow(mode === 'scratch' ? store.lengths.map(() => most) : wishes);
  }
}
