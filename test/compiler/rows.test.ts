/** Rows mean what their JavaScript bodies do, in whole vectors, under a mask and one at a time. */
import { array, createDevice, f32, f64, i32 } from 'tilework';
import { forLanes, local, vertex } from 'tilework/tiles';
import { afterEach, expect, test, vi } from 'vitest';
import { addToRow, fetchRow, storeRow } from '#src/compiler/intrinsics';
import { COMPILER, CPU_KINDS, onEveryDevice, requireCompiler } from '../support/devices.ts';

const [COUNT, ROWS] = [37, 5];
const [Wide, Narrow] = [array(f64, 4), array(f32, 8)];

const spreading = vertex(
  { picks: local(i32), wide: local(Wide), copies: local(Narrow), sums: local(Narrow), totals: local(Wide) },
  (_, { picks, wide, copies, sums, totals }) => {
    'use kernel';
    forLanes(COUNT, (k) => {
      const [a, b, c, d] = fetchRow(wide[picks[k]]);
      storeRow(copies[k], [d, c, b, a, k, 1, fetchRow(wide[2])[1], 0 - k]);
      const copy = fetchRow(copies[k]);
      addToRow(sums[picks[k]], copy);
      if (picks[k] > 1) addToRow(totals[picks[k] - 2], fetchRow(wide[picks[k] - 2]));
      addToRow(totals[ROWS - 1], [copy[0], copy[3], copy[4], copy[7]]);
    });
  },
);

async function runOn(device) {
  const buffers = {
    picks: device.tileBuffer(i32, [COUNT]),
    wide: device.tileBuffer(Wide, [ROWS]),
    copies: device.tileBuffer(Narrow, [COUNT]),
    sums: device.tileBuffer(Narrow, [ROWS]),
    totals: device.tileBuffer(Wide, [ROWS]),
  };
  const picks = Int32Array.from({ length: COUNT }, (_, k) => (k * k + (k >> 2)) % ROWS);
  const wide = Array.from({ length: ROWS }, (_, row) => [1, 2, 3, 4].map((entry) => 10 * row + entry));
  await Promise.all([buffers.picks.tile(0).write(picks), buffers.wide.tile(0).write(wide)]);
  await device.run(spreading.over(1, buffers));

  const copies = Array.from(picks, (pick, k) => [...wide[pick].toReversed(), k, 1, 22, 0 - k]);
  const sumOf = (rows: number[][], width: number) =>
    Array.from({ length: width }, (_, entry) => rows.reduce((total, row) => total + row[entry], 0));
  const picking = (row: number) => copies.filter((_, k) => picks[k] === row);
  const [first, , , fourth, fifth, , , last] = sumOf(copies, 8);
  const totals = wide.map((own, row) => own.map((entry) => entry * picking(row + 2).length));
  expect(await buffers.copies.tile(0).read()).toEqual(copies);
  expect(await buffers.sums.tile(0).read()).toEqual(wide.map((_, row) => sumOf(picking(row), 8)));
  expect(await buffers.totals.tile(0).read()).toEqual(totals.with(-1, [first, fourth, fifth, last]));
}

onEveryDevice((open) => {
  test('lanes fetch, store and add to rows, also where they share one', async () => runOn(await open()));
}, CPU_KINDS);

afterEach(() => vi.unstubAllEnvs());

test.for(process.arch === 'x64' ? ['-mno-avx512f', '-mno-avx'] : [])(
  'and so they do with %s',
  async (flag, context) => {
    requireCompiler(context);
    vi.stubEnv('CC', `${COMPILER} ${flag}`);
    const device = await createDevice({ kind: 'native', threads: 1 });
    await runOn(device);
    await device.dispose();
  },
);
