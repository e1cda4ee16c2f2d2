/** The packed package, in Node. */
import { rmSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { jsonLines, MAIN } from '../cli/command.ts';
import { createRoot, installPacked, runIn } from './packed.ts';

const root = createRoot();
const project = join(root, 'my project');
const run = (command, args, cwd = project) => runIn(cwd, command, args);
beforeAll(() => installPacked('test/package/project', project), 120_000);
afterAll(() => rmSync(root, { recursive: true }));

test.each([
  ['its own command', 'node_modules/.bin/tilework'],
  ["another copy's command", MAIN],
])("runs a scene with a user's own force, by %s", (_, command) => {
  const [first, last] = jsonLines(run(resolve(project, command), ['run', 'own-force.ts', '--json']));
  // Two particles 1 apart overlap by a third, and in the end all of that energy is motion.
  expect(first.potentialEnergy).toBeCloseTo((0.75 * 5) / 9, 6);
  expect(last.kineticEnergy).toBeCloseTo((0.75 * 5) / 9, 3);
});

test('runs a scene from a data file beside it', () => {
  const lines = jsonLines(
    run(join(project, 'node_modules/.bin/tilework'), ['run', 'my project/scene.ts', '--json'], root),
  );
  expect(lines).toHaveLength(12);
  expect(lines[0].potentialEnergy).toBeCloseTo(4 * (1.5 ** -12 - 1.5 ** -6), 6);
});

test('runs a script with a kernel', () => {
  expect(Number(run(process.execPath, ['--import', 'tilework/register', 'kernel.ts']))).toBeCloseTo(1, 5);
});

test('type-checks those programs, and its own declarations, under strict', () => {
  const options = '--strict --noEmit --module nodenext --target es2023'.split(' ');
  run(process.execPath, [
    resolve('node_modules/typescript/bin/tsc'),
    ...options,
    'kernel.ts',
    'scene.ts',
    'own-force.ts',
  ]);
});
