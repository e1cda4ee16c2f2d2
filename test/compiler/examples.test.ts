import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { createProject } from '../plugin/project.ts';
import { onEveryDevice } from '../support/devices.ts';

function run(script: string) {
  return execFileSync(process.execPath, ['--import', 'tilework/register', script], { encoding: 'utf8' });
}

test('the heat example keeps its heat, and spreads it as a random walk does', () => {
  const [, total, variance] = run('examples/heat.ts').match(/total heat (\S+), mean squared distance (\S+)/)!;
  // Each of 500 steps moves a share of 0.2 by one cell in each of four directions.
  expect([total, variance]).toEqual(['1.000', (500 * 4 * 0.2).toFixed(1)]);
});

test('the histogram example follows the normal distribution', () => {
  const counts = Array.from(run('examples/histogram.ts').matchAll(/^ *\S+ +(\d+)/gm), ([, count]) => Number(count));
  const within = (deviations: number) => counts.slice(8 - 2 * deviations, 8 + 2 * deviations).reduce((a, b) => a + b);
  expect(counts).toHaveLength(16);
  expect(within(1) / 1e6).toBeCloseTo(0.6827, 2);
  expect(within(2) / 1e6).toBeCloseTo(0.9545, 2);
});

test('the Mandelbrot example finds the area of the set', () => {
  const [, area] = run('examples/mandelbrot.ts').match(/area (\S+)/)!;
  expect(Number(area)).toBeCloseTo(1.51, 1);
});

test('the winds example turns a leaf about the vortex, and follows a changed field', () => {
  const leaves = Array.from(run('examples/winds.ts').matchAll(/at (\S+), (\S+), (\S+)/g), (found) =>
    found.slice(1).map(Number),
  );
  // A quarter turn, and then half a turn at twice the strength. The updraft lifts it by 1 each time.
  const expected = [0, 1, 1, 0, -1, 2];
  expect(leaves).toHaveLength(2);
  for (const [k, coordinate] of leaves.flat().entries()) expect(coordinate).toBeCloseTo(expected[k], 2);
});

test('the knight example counts 28n - 20 new squares from the fifth move on', () => {
  const later = [5, 6, 7, 8, 9, 10].map((move) => 28 * move - 20);
  expect(run('examples/knight.ts')).toBe(
    `new squares at each move: ${[1, 8, 32, 68, 96, ...later].join(', ')}\n(2, 2) takes 4 moves\n`,
  );
});

onEveryDevice((_, kind) => {
  test("a kernel calls another package's helper", () => {
    const folder = createProject({
      'node_modules/easing/package.json': '{ "type": "module", "main": "index.js" }',
      'node_modules/easing/index.js': `const STEEPNESS = 3;
      function cube(x) { 'use kernel'; return x * x * x; }
      export function ease(x) { 'use kernel'; return x < 2 ? STEEPNESS * cube(x) : -1; }`,
      'main.mts': `import { ease } from 'easing';
      import { createDevice, kernel, output, real } from 'tilework';
      const fill = kernel({ to: output(real) }, (i, { to }) => { 'use kernel'; to[i] = ease(i / 2); });
      const device = await createDevice({ kind: '${kind}', threads: 1 });
      const to = device.buffer(real, 5);
      await device.run(fill.over(5, { to }));
      console.log((await to.read()).join());`,
    });
    expect(run(`${folder}/main.mts`)).toBe('0,0.375,3,10.125,-1\n');
  });
});
