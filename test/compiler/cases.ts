/** A *case* is a kernel function of one integer. It must give on a device what it gives when JavaScript calls it. */
import { array, type Device, f64, i32, input, kernel, output } from 'tilework';
import { expect, test } from 'vitest';
import { doubleFromWords, highWord, lowWord } from '#src/math/bits';
import { onEveryDevice } from '../support/devices.ts';

export type Case = (n: number) => number | boolean;

/** Neighbouring lanes differ, and some are left over after the last whole vector. */
export const MIXED = Array.from({ length: 37 }, (_, k) => ((k * 17) % 37) - 12);

/** One kernel runs all the cases, since a C compiler is slow to start. A GPU stores an f64 only as its words. */
export async function runCases(device: Device, cases: readonly Case[], inputs: readonly number[]) {
  const all = Object.freeze([...cases]);
  const run = kernel({ which: i32, from: input(i32), to: output(array(i32, 2)) }, (i, { which, from, to }) => {
    'use kernel';
    all.forEach((one, k) => {
      if (k !== which) return;
      const result = f64(Number(one(from[i])));
      to[i] = [highWord(result), lowWord(result)];
    });
  });
  const [from, to] = [device.buffer(i32, inputs), device.buffer(array(i32, 2), inputs.length)];
  const results = [];
  for (const which of all.keys()) {
    await device.run(run.over(inputs.length, { which, from, to }));
    results.push((await to.read()).map(([high, low]) => doubleFromWords(high, low)));
  }
  return results;
}

export function agreeWithJavaScript(cases: Record<string, Case>, inputs = MIXED) {
  onEveryDevice((open, kind) => {
    let results: Promise<number[][]> | undefined;
    for (const [k, [name, one]] of Object.entries(cases).entries()) {
      test(name, async () => {
        // A GPU's compiler starts at once, and is slow on a large kernel.
        const alone = kind === 'webgpu' ? await runCases(await open(), [one], inputs) : undefined;
        if (!alone) results ??= runCases(await open(), Object.values(cases), inputs);
        expect(alone?.[0] ?? (await results)![k]).toEqual(inputs.map((n) => Number(one(n))));
      });
    }
  });
}
