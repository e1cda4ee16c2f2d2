/** A *case* is a kernel function of one integer. It must give on a device what it gives when JavaScript calls it. */
import { type Device, f64, i32, input, kernel, output } from 'tilework';
import { expect, test } from 'vitest';
import { onEveryDevice } from '../support/devices.ts';

export type Case = (n: number) => number | boolean;

/** Neighbouring lanes differ, and some are left over after the last whole vector. */
export const MIXED = Array.from({ length: 37 }, (_, k) => ((k * 17) % 37) - 12);

/** One kernel runs all the cases, since a C compiler is slow to start. */
export async function runCases(device: Device, cases: readonly Case[], inputs: readonly number[]) {
  const all = Object.freeze([...cases]);
  const run = kernel({ which: i32, from: input(i32), to: output(f64) }, (i, { which, from, to }) => {
    'use kernel';
    all.forEach((one, k) => {
      if (k === which) to[i] = Number(one(from[i]));
    });
  });
  const [from, to] = [device.buffer(i32, inputs), device.buffer(f64, inputs.length)];
  const results = [];
  for (const which of all.keys()) {
    await device.run(run.over(inputs.length, { which, from, to }));
    results.push([...(await to.read())]);
  }
  return results;
}

export function agreeWithJavaScript(cases: Record<string, Case>, inputs = MIXED) {
  onEveryDevice((open) => {
    let results: Promise<number[][]> | undefined;
    for (const [k, [name, one]] of Object.entries(cases).entries()) {
      test(name, async () => {
        results ??= runCases(await open(), Object.values(cases), inputs);
        expect((await results)[k]).toEqual(inputs.map((n) => Number(one(n))));
      });
    }
  });
}
