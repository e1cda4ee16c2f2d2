import { once } from 'node:events';
import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { createSimulation, lattice, lennardJones } from 'tilework/particles';
import { expect, test } from 'vitest';
import { createProject } from '../plugin/project.ts';
import { KINDS, onEveryDevice, widestOf } from '../support/devices.ts';
import { requirePrograms } from '../support/requirements.ts';
import { jsonLines, MAIN, melt, startTilework, tilework } from './command.ts';

const RUN = ['run', 'scene.ts', '--device', 'wasm'];

/** The step of each frame. It fails unless the file is whole frames of 108 atoms. */
function stepsIn(folder) {
  const lines = readFileSync(join(folder, 'out.xyz'), 'utf8').split('\n');
  expect(lines.pop()).toBe('');
  expect(lines.length % 110).toBe(0);
  return lines.filter((_, k) => k % 110 === 1).map((line) => Number(/step=(\d+)/.exec(line)[1]));
}

onEveryDevice((open, kind) => {
  test('prints as JSON what the library gives, at the first step, every reportEvery and the last', async () => {
    const folder = createProject({ 'scene.ts': melt('steps: 99, reportEvery: 3') });
    const { precision } = widestOf(kind);
    const flags = ['--device', kind, '--threads', '1', `--precision=${precision}`, '--steps=7'];
    const args = ['run', 'scene.ts', '--json', ...flags];
    const { stdout, stderr, status } = tilework(folder, args);

    const simulation = await createSimulation(
      {
        particles: lattice({ kind: 'fcc', cells: 3, density: 0.8442 }),
        velocities: { temperature: 1.44, seed: 1 },
        forces: [lennardJones({ epsilon: 1, sigma: 1, cutoff: 2.5 })],
        timestep: 0.005,
      },
      { device: await open({ precision }) },
    );
    const expected = [];
    for (const count of [0, 3, 3, 1]) expected.push(await simulation.step(count).then(() => simulation.observe()));
    const stateHash = await simulation.stateHash();
    const summary = { device: kind, threads: 1, ranks: 1, steps: 7, loopSeconds: expect.any(Number), stateHash };
    expect({ stderr, status }).toEqual({ stderr: '', status: 0 });
    expect(jsonLines(stdout)).toEqual([...expected, { summary }]);
  });
});

test("keeps a scene's own printing out of the JSON, and reports once for no steps", () => {
  const folder = createProject({ 'scene.ts': melt('steps: 0', "console.log('a'); process.stdout.write('b');") });
  const { stdout, stderr } = tilework(folder, [...RUN, '--json']);
  expect(jsonLines(stdout)).toMatchObject([{ step: 0 }, { summary: { steps: 0, loopSeconds: 0 } }]);
  expect(stderr).toBe('a\nb');
});

test('prints a table, and no bar where there is no terminal', () => {
  const { stdout, stderr } = tilework(createProject({ 'scene.ts': melt('steps: 5') }), [...RUN, '--threads=2']);
  const lines = stdout.split('\n').map((line) => line.trim().replace(/ +/g, ' '));
  expect(lines[0]).toBe('108 particles on wasm, 2 threads, mixed precision');
  expect(lines[2]).toBe('step time temperature kinetic potential total pressure');
  // The kinetic energy is (3 × 108 − 3) × 1.44 / 2.
  expect(lines[3]).toMatch(/^0 0 1\.440000 231\.1200 -731\.52/);
  expect(lines[4]).toMatch(/^5 0\.025 /);
  expect(stderr).toBe('');
});

test.runIf(process.platform === 'linux')('draws a progress bar on a terminal', (context) => {
  requirePrograms(context, 'script');
  const cwd = createProject({ 'scene.ts': melt('steps: 10, reportEvery: 5') });
  const line = `"${process.execPath}" "${MAIN}" ${RUN.join(' ')} --json > out.json`;
  expect(spawnSync('script', ['-qc', line, '/dev/null'], { cwd, encoding: 'utf8' }).stdout).toContain('step 5 of 10');
  expect(jsonLines(readFileSync(join(cwd, 'out.json'), 'utf8'))).toHaveLength(4);
});

test.each([
  ['my scene #1.ts', { 'a b/package.json': '{ "type": "commonjs" }' }],
  ['scene.js', {}],
  ['scene.js', { 'a b/package.json': '{ "type": "commonjs" }' }],
  ['scene.mjs', { 'a b/package.json': '{}' }],
])('runs %s from a folder that is not a package of modules', (name, files) => {
  const folder = createProject({ ...files, [`a b/${name}`]: melt('steps: 1') });
  expect(tilework(folder, ['run', `a b/${name}`, '--device=wasm'])).toMatchObject({ stderr: '', status: 0 });
});

test('writes a frame at the first step and every `every`, which changes no bit of the run', () => {
  const folder = createProject({
    'scene.ts': melt("steps: 10, reportEvery: 3, trajectory: { file: 'out.xyz', every: 4, species: ['Ar'] }"),
    'plain.ts': melt('steps: 10'),
  });
  const hashOf = (name) => jsonLines(tilework(folder, ['run', name, '--device=wasm', '--json']).stdout).at(-1).summary;
  expect(hashOf('scene.ts').stateHash).toBe(hashOf('plain.ts').stateHash);
  expect(stepsIn(folder)).toEqual([0, 4, 8]);
  expect(readFileSync(join(folder, 'out.xyz'), 'utf8')).toMatch(/\nAr /);
});

test("writes a force's own fields, whatever their names", () => {
  const folder = createProject({
    'scene.ts': `import { bool, i32, real, vec3 } from 'tilework';
      import { pairForce, scene } from 'tilework/particles';
      const fields = { spin: vec3, species: i32, Mass: real, ρ: real, image: real, stuck: bool };
      export default scene({
        particles: { count: 1, fields: { position: [1, 2, 3], spin: [4, 5, 6], species: [7], Mass: [8], ρ: [9], image: [10], stuck: [1] } },
        forces: [pairForce({ cutoff: 1, fields }, (separation) => { 'use kernel'; return { force: separation }; })],
        timestep: 1, steps: 0, trajectory: { file: 'out.xyz', every: 1 },
      });`,
  });
  expect(tilework(folder, RUN).stderr).toBe('');
  const [, comment, row] = readFileSync(join(folder, 'out.xyz'), 'utf8').split('\n');
  expect(comment).toContain(':spin:R:3:field_species:I:1:field_Mass:R:1:field__:R:1:field_image:R:1:stuck:I:1 ');
  expect(row.split(' ').slice(-8).map(Number)).toEqual([4, 5, 6, 7, 8, 9, 10, 1]);
});

test('keeps the frames that were written before a run fails', () => {
  const scene = melt("steps: 1000, timestep: 0.5, trajectory: { file: 'out.xyz', every: 1 }");
  const folder = createProject({ 'scene.ts': scene });
  const { stderr, status } = tilework(folder, RUN);
  expect(stderr).toMatch(/^error: step \d+: .*particle \d+.*\n$/);
  expect(status).toBe(1);
  const failed = Number(/\d+/.exec(stderr)[0]);
  expect(stepsIn(folder)).toEqual(Array.from({ length: failed }, (_, step) => step));
});

test('leaves an earlier trajectory alone if the scene cannot start', () => {
  const scene = melt("particles: fromFile('none.data'), steps: 1, trajectory: { file: 'out.xyz', every: 1 }");
  const folder = createProject({ 'scene.ts': scene, 'out.xyz': 'earlier' });
  expect(tilework(folder, RUN).stderr).toMatch(/^error: .*none\.data: cannot read it: there is no such file\n$/);
  expect(readFileSync(join(folder, 'out.xyz'), 'utf8')).toBe('earlier');
});

test('leaves an earlier trajectory alone if a type has no species', () => {
  const scene = melt("steps: 1, trajectory: { file: 'out.xyz', every: 1, species: [] }");
  const folder = createProject({ 'scene.ts': scene, 'out.xyz': 'earlier' });
  expect(tilework(folder, RUN).stderr).toBe('error: out.xyz: cannot write it: species has no name for type 1\n');
  expect(readFileSync(join(folder, 'out.xyz'), 'utf8')).toBe('earlier');
});

const ENDLESS = melt("steps: 1e9, reportEvery: 2, trajectory: { file: 'out.xyz', every: 1 }");

onEveryDevice((_, kind) => {
  test('ends at Ctrl-C with whole frames', async () => {
    const folder = createProject({ 'scene.ts': ENDLESS });
    const { child, ended } = startTilework(folder, ['run', 'scene.ts', '--json', '--device', kind]);
    await once(child.stdout, 'data');
    child.kill('SIGINT');
    expect(await ended).toEqual({ status: null, signal: 'SIGINT', stderr: '' });
    expect(stepsIn(folder)[0]).toBe(0);
  });
});

test('ends quietly when its reader goes away', async () => {
  const folder = createProject({ 'scene.ts': ENDLESS });
  const { child, ended } = startTilework(folder, RUN);
  await once(child.stdout, 'data');
  child.stdout.destroy();
  expect(await ended).toEqual({ status: 0, signal: null, stderr: '' });
  expect(stepsIn(folder)[0]).toBe(0);
});

test('lists the devices, and says why one cannot run', () => {
  const { stdout } = tilework('.', ['devices'], { CC: 'no-such-compiler' });
  for (const kind of KINDS) expect(stdout).toMatch(new RegExp(`^${kind} `, 'm'));
  expect(stdout).toMatch(/^native +unavailable .*no-such-compiler/m);
  expect(stdout).toMatch(/^wasm +available /m);
});

test('gives its version and its help', () => {
  const { version } = JSON.parse(readFileSync('package.json', 'utf8'));
  expect(tilework('.', ['--version']).stdout).toBe(`${version}\n`);
  expect(tilework('.', ['run', '--help']).stdout).toContain('--precision');
});
