import { expect, test } from 'vitest';
import { createProject } from '../plugin/project.ts';
import { melt, tilework } from './command.ts';

function failure(files, args = [Object.keys(files)[0]]) {
  const folder = createProject(files);
  const { stdout, stderr, status } = tilework(folder, ['run', '--device=wasm', '--json', ...args]);
  expect({ stdout, status }).toEqual({ stdout: '', status: 1 });
  expect(stderr).not.toMatch(/^\s+at |node:internal|dist\//m);
  return stderr.replaceAll(folder, '.').trimEnd();
}

test.each([
  [['none.ts'], 'none.ts: cannot read it: there is no such file'],
  [['liquid.data'], 'liquid.data: a scene is a .ts or .js file'],
  [[], "missing required argument 'scene'"],
  [['scene.ts'], 'scene.ts does not say when to stop: give it `steps`, or pass --steps'],
  [['scene.ts', '--step', '1'], 'Did you mean --steps?'],
  [['scene.ts', '--steps=1.5'], 'It must be a whole number from 0.'],
  [['scene.ts', '--steps='], 'It must be a whole number from 0.'],
  [['scene.ts', '--threads=0'], 'It must be a whole number from 1.'],
  [['scene.ts', '--threads=99999'], 'threads must be a whole number from 1 to'],
  [['scene.ts', '--precision=f16'], 'mixed, f64'],
  [['scene.ts', '--device=abacus'], 'must be one of auto, native, wasm, webgpu, js'],
])('refuses the arguments %j', (args, message) => {
  expect(failure({ 'scene.ts': melt() }, args)).toContain(message);
});

test.each([
  ['export const a = 1;', 'scene.ts: it has no default export'],
  ['export default () => 1;', 'scene.ts: its default export is not a scene'],
  ['export default { step: 1 };', "scene: there is no option 'step'"],
  ["throw 'no';", "the scene threw 'no'"],
  ["import './none.ts';", "Cannot find module './none.ts'"],
  ["import { nothing } from 'tilework'; nothing();", "does not provide an export named 'nothing'"],
  [melt("steps: 1, trajectory: { file: 'a/b.xyz', every: 1 }"), 'a/b.xyz: cannot write it: its folder does not exist'],
])('names the fault in scene %#', (scene, message) => {
  expect(failure({ 'scene.ts': scene })).toContain(message);
});

test.each(['scene.ts', 'scene.mjs'])('shows the line of a syntax error in %s', (name) => {
  expect(failure({ [name]: '\nconst a = ;' })).toContain(`${name}:2:11: Unexpected token\n    2 | const a = ;`);
});

test("shows the user's lines when their own code throws", () => {
  const files = {
    'scene.ts': melt('', "import { size } from './my (old) size.ts';\nsize();"),
    'my (old) size.ts': 'type Box = { edge: number };\nexport function size(box?: Box) {\n  return box!.edge;\n}',
  };
  expect(failure(files)).toMatchInlineSnapshot(`
    "error: my (old) size.ts:3:15: Cannot read properties of undefined (reading 'edge')
        3 |   return box!.edge;
          |               ^
       called from scene.ts:3:1"
  `);
});

test('shows the call that the library refused', () => {
  expect(failure({ 'scene.ts': melt('timestep: -1') })).toMatchInlineSnapshot(`
    "error: scene.ts:3:16: scene: timestep must be more than 0, not -1
        3 | export default scene({
          |                ^"
  `);
});

test('shows the line of a kernel that is refused', () => {
  const law = "const force = pairForce({ cutoff: 1 }, (s) => { 'use kernel'; return { force: s.mul(new Date()) }; });";
  expect(failure({ 'scene.ts': melt('steps: 1, forces: [force]', law) })).toMatch(
    /^error: scene\.ts:2:\d+: .*\n +2 \| const force.*\n +\| +\^+/,
  );
});

test('shows the line of a broken data file', () => {
  const files = { 'scene.ts': melt("steps: 1, particles: fromFile('a.data')"), 'a.data': 'title\n\n-3 atoms\n' };
  expect(failure(files)).toMatch(/^error: \.\/a\.data:3: /);
});
