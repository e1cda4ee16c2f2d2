import { compileFunction } from 'node:vm';
import { createDevice, i32, inOut, kernel } from 'tilework';
import { expect, test } from 'vitest';
import { captureKernels } from '#src/capture/transform';

// This limit is wasm's own, and a C compiler would take most of a minute over the kernel.
test('a kernel with more values than wasm has locals runs', async () => {
  const steps = Array.from({ length: 5500 }, (_, k) => `h = Math.imul(h ^ (h >> 7), 31) + ${k % 9} | 0;`);
  const text = `const body = (i, { hashes }) => { 'use kernel'; let h = hashes[i]; ${steps.join('\n')} hashes[i] = h; };`;
  const body = compileFunction(`${captureKernels({ file: 'large.js', text })!.code}; return body;`)();
  const device = await createDevice({ kind: 'wasm', threads: 1 });
  const expected = Int32Array.of(1, 2, 3, 4, 5);
  const hashes = device.buffer(i32, expected);
  await device.run(kernel({ hashes: inOut(i32) }, body).over(5, { hashes }));
  for (const i of expected.keys()) body(i, { hashes: expected });
  expect(await hashes.read()).toEqual(expected);
  await device.dispose();
});
