import { expect, test } from 'vitest';
import { onEveryDevice } from '../support/devices.ts';
import { compare, generate } from './random/compare.ts';

/** Another compiler takes most of the time on `native` and `webgpu`. `js` works in doubles, so it has no f32 results to compare. */
const COUNTS: Record<string, number> = { native: 8, wasm: 120, webgpu: 6 };

onEveryDevice(
  (open, kind) => {
    test('random kernels give the bits that plain JavaScript gives', async () => {
      for (let seed = 0; seed < COUNTS[kind]; seed++) await compare(await open(), seed);
    });
  },
  ['native', 'wasm', 'webgpu'],
);

test('the quick seeds cover every kind of control flow and launch', () => {
  const text = Array.from({ length: COUNTS.wasm }, (_, seed) => generate(seed).source).join();
  const words = ['continue loop', 'break loop', 'break block', 'switch', 'default', ': do', ': while', ' of ['];
  for (const word of [...words, 'forLanes', 'sumLanes', 'maxLanes', 'anyLane', '?.a', '.fill']) {
    expect(text).toContain(word);
  }
});
