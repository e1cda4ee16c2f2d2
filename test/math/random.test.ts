import { i32, input, kernel, output, random, randomBits, randomNormal, real, u32 } from 'tilework';
import { describe, expect, test } from 'vitest';
import { threefry } from '#src/math/random';
import { onEveryDevice, precisionsOf } from '../support/devices.ts';

/** Key, counter and result: the known answers that Random123 publishes for threefry2x32 with 20 rounds. */
const KNOWN_ANSWERS = [
  [0, 0, 0, 0, 0x6b200159, 0x99ba4efe],
  [0xffffffff, 0xffffffff, 0xffffffff, 0xffffffff, 0x1cb996fc, 0xbb002be7],
  [0x13198a2e, 0x03707344, 0x243f6a88, 0x85a308d3, 0xc4923a9c, 0x483df7a0],
];

const encipher = kernel({ words: input(u32), results: output(u32) }, (i, { words, results }) => {
  'use kernel';
  const k = 6 * (i >> 1);
  results[i] = threefry(words[k], words[k + 1], words[k + 2], words[k + 3])[i & 1];
});

const drawUniform = kernel(
  { seed: u32, draw: i32, bits: output(u32), numbers: output(real) },
  (i, { seed, draw, bits, numbers }) => {
    'use kernel';
    bits[i] = randomBits(seed, i, draw);
    numbers[i] = random(seed, i, draw);
  },
);

const drawNormal = kernel({ numbers: output(real) }, (i, { numbers }) => {
  'use kernel';
  numbers[i] = randomNormal(7, i, 2);
});

const list = (length: number, entry: (i: number) => number) => Array.from({ length }, (_, i) => entry(i));

onEveryDevice((open, kind) => {
  test('Threefry gives the published answers', async () => {
    const device = await open();
    const results = device.buffer(u32, 6);
    await device.run(encipher.over(6, { words: device.buffer(u32, KNOWN_ANSWERS.flat()), results }));
    expect([...(await results.read())]).toEqual(KNOWN_ANSWERS.flatMap((row) => row.slice(4)));
  });

  describe.each(precisionsOf(kind))('in %s precision', (precision) => {
    test("bits and uniform numbers equal the host's", async () => {
      const device = await open({ precision });
      const [bits, numbers] = [device.buffer(u32, 1001), device.buffer(real, 1001)];
      await device.run(drawUniform.over(1001, { seed: 0xfedcba98, draw: -3, bits, numbers }));
      expect([...(await bits.read())]).toEqual(list(1001, (i) => randomBits(0xfedcba98, i, -3)));
      expect([...(await numbers.read())]).toEqual(list(1001, (i) => random(0xfedcba98, i, -3)));
    });

    test("normal numbers equal the host's to rounding", async () => {
      const device = await open({ precision });
      const numbers = device.buffer(real, 10_000);
      await device.run(drawNormal.over(numbers.length, { numbers }));
      const errors = Array.from(await numbers.read(), (value, i) => Math.abs(value - randomNormal(7, i, 2)));
      expect(Math.max(...errors)).toBeLessThan(precision === 'f64' ? 4e-15 : 2e-6);
    });
  });
});

const COUNT = 100_000;
const meanOf = (entry: (i: number) => number) => list(COUNT, entry).reduce((a, b) => a + b) / COUNT;

/** Within four standard errors. */
function expectMean(entry: (i: number) => number, mean: number, variance: number) {
  expect(Math.abs(meanOf(entry) - mean)).toBeLessThan(4 * Math.sqrt(variance / COUNT));
}

test('the seed is the key, and the index and the draw are the counter', () => {
  expect(randomBits(0, 0, 0)).toBe(KNOWN_ANSWERS[0][4]);
  expect(randomBits(1, 2, 3)).toBe(threefry(1, 0, 2, 3)[0]);
});

test('uniform numbers are even, and unrelated to those of the next seed, index or draw', () => {
  expectMean((i) => random(1, i, 0), 1 / 2, 1 / 12);
  expectMean((i) => Number(random(1, i, 0) < 0.1), 0.1, 0.09);
  expectMean((i) => random(i, 0, 0) * random(i + 1, 0, 0), 1 / 4, 13 / 144);
  expectMean((i) => random(1, i, 0) * random(1, i + 1, 0), 1 / 4, 13 / 144);
  expectMean((i) => random(1, i, 0) * random(1, i, 1), 1 / 4, 7 / 144);
});

test('normal numbers have the moments of a Gaussian', () => {
  expectMean((i) => randomNormal(1, i, 0), 0, 1);
  expectMean((i) => randomNormal(1, i, 0) ** 2, 1, 2);
  expectMean((i) => randomNormal(1, i, 0) ** 4, 3, 96);
});
