/** The package as a user gets it: packed from a copy of the sources, and unpacked in a project outside the checkout. */
import { spawnSync } from 'node:child_process';
import { cpSync, mkdirSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { jsonLines, MAIN } from '../cli/command.ts';

const manifest = JSON.parse(readFileSync('package.json', 'utf8'));
const root = mkdtempSync(join(tmpdir(), 'tilework-'));
const project = join(root, 'my project');
const installed = join(project, 'node_modules/tilework');
afterAll(() => rmSync(root, { recursive: true }));

function run(command, args, cwd = project) {
  const { stdout, stderr, status } = spawnSync(command, args, { cwd, encoding: 'utf8' });
  expect(status, stdout + stderr).toBe(0);
  return stdout;
}

function link(target, path) {
  mkdirSync(dirname(path), { recursive: true });
  symlinkSync(target, path);
}

beforeAll(() => {
  // Packing builds, which must not happen in the dist/ that other tests are using.
  const sources = join(root, 'sources');
  for (const name of ['package.json', 'tsconfig.json', 'scripts', 'src'])
    cpSync(name, join(sources, name), { recursive: true });
  link(resolve('node_modules'), join(sources, 'node_modules'));
  run('npm', ['pack', '--silent'], sources);

  cpSync('test/package/project', project, { recursive: true });
  writeFileSync(join(project, 'package.json'), '{ "type": "module" }');
  mkdirSync(installed, { recursive: true });
  run('tar', ['-xzf', join(sources, `tilework-${manifest.version}.tgz`), '--strip-components=1'], installed);
  // Links take the place of a download. The package can reach only the dependencies that it declares.
  for (const name of Object.keys(manifest.dependencies))
    link(resolve('node_modules', name), join(project, 'node_modules', name));
  link(join(installed, manifest.bin.tilework), join(project, 'node_modules/.bin/tilework'));
}, 120_000);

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
