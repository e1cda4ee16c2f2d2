import fc from 'fast-check';
import { array, input, kernel, output, u32 } from 'tilework';
import * as codes from 'tilework/collections';
import { expect, test } from 'vitest';
import { onEveryDevice } from '../support/devices.ts';

function interleave(coordinates: number[], bits: number): bigint {
  let code = 0n;
  for (let bit = bits - 1; bit >= 0; bit--)
    for (const coordinate of coordinates.toReversed()) code = 2n * code + BigInt((coordinate >>> bit) & 1);
  return code;
}

const roundTrip = kernel({ cells: input(array(u32, 3)), results: output(array(u32, 16)) }, (i, { cells, results }) => {
  'use kernel';
  const [x, y, z] = cells[i];
  const [two, three] = [codes.morton2(x, y), codes.morton3(x, y, z)];
  const [wideTwo, wideThree] = [codes.wideMorton2(x, y), codes.wideMorton3(x, y, z)];
  const [a, b] = [codes.fromMorton2(two), codes.fromMorton3(three)];
  const [c, d] = [codes.fromWideMorton2(wideTwo), codes.fromWideMorton3(wideThree)];
  const wide = [wideTwo.high, wideTwo.low, wideThree.high, wideThree.low];
  results[i] = [two, three, ...wide, a.x, a.y, b.x, b.y, b.z, c.x, c.y, d.x, d.y, d.z];
});

onEveryDevice((open) => {
  test('Morton codes interleave the bits of the coordinates, and give them back', async () => {
    const device = await open();
    const coordinate = fc.integer({ min: 0, max: 2 ** 32 - 1 });
    const list = fc.sample(fc.tuple(coordinate, coordinate, coordinate), { seed: 1, numRuns: 200 });
    const results = device.buffer(array(u32, 16), list.length);
    await device.run(roundTrip.over(list.length, { cells: device.buffer(array(u32, 3), list), results }));
    const expected = list.map((cell) => {
      const flat = cell.slice(0, 2);
      const wide = [interleave(flat, 32), interleave(cell, 21)].flatMap((code) => [
        code >> 32n,
        BigInt.asUintN(32, code),
      ]);
      const low = (coordinates: number[], bits: number) => coordinates.map((number) => number % 2 ** bits);
      const back = [...low(flat, 16), ...low(cell, 10), ...flat, ...low(cell, 21)];
      return [interleave(flat, 16), interleave(cell, 10), ...wide, ...back].map(Number);
    });
    expect(await results.read()).toEqual(expected);
  });
});
