import { real, scatter, vec3 } from 'tilework';
import { anyLane, forLanes, local, maxLanes, sumLanes, vertex } from 'tilework/tiles';
import { expect, test } from 'vitest';
import { onEveryDevice, precisionsOf } from '../support/devices.ts';

const LENGTHS = [0, 1, 3, 4, 16, 17, 45];

/** Every number here is a small multiple of 1/2, so no order of summing rounds. */
function survey(tile: number, { values, results }) {
  'use kernel';
  forLanes(values.length, (k) => {
    if (k % 5 === tile) return;
    for (let step = 0; step < k % 4; step++) values[k] += k - 7.5 * step;
  });
  const { moment, count } = sumLanes(values.length, { moment: vec3(0, 0, 1), count: 0 }, (k) => {
    if (values[k] <= 0) return { moment: vec3(0, 0, 0), count: 0 };
    return { moment: vec3(values[k], k, 0), count: 1 };
  });
  let rounds = 0;
  while (anyLane(values.length, (k) => values[k] > 10 * rounds)) rounds++;
  const found = [
    moment.x,
    moment.y,
    moment.z,
    count,
    rounds,
    maxLanes(values.length, -Infinity, (k) => -values[k]),
    maxLanes(values.length, -1, (k) => (k * 7) % 11),
    maxLanes(values.length, 0, (k) => (k === 16 ? Number.NaN : values[k])),
  ];
  for (const [k, value] of found.entries()) results[tile * found.length + k] = value;
}

onEveryDevice((open, kind) => {
  test.each(precisionsOf(kind))('lane loops give what their plain loops give, in %s', async (precision) => {
    const device = await open({ precision });
    const [values, results] = [device.tileBuffer(real, LENGTHS), device.buffer(real, 8 * LENGTHS.length)];
    await device.run(
      vertex({ values: local(real), results: scatter(real) }, survey).over(LENGTHS.length, { values, results }),
    );
    const expected: number[] = [];
    for (const [tile, length] of LENGTHS.entries()) {
      const plain = Array(length).fill(0);
      survey(tile, { values: plain, results: expected });
      expect([...(await values.tile(tile).read())]).toEqual(plain);
    }
    expect([...(await results.read())]).toEqual(expected);
  });
});
