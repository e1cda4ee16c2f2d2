import { spawnSync } from 'node:child_process';
import { createRequire } from 'node:module';
import { pathToFileURL } from 'node:url';
import { expect, test } from 'vitest';
import { createProject } from './project.ts';

const register = pathToFileURL(createRequire(import.meta.url).resolve('tilework/register')).href;
const CAPTURE = "[Symbol.for('tilework.capture')]";

function run(files, args = ['--import', register, 'main.ts']) {
  const { stdout, stderr } = spawnSync(process.execPath, args, { cwd: createProject(files), encoding: 'utf8' });
  return (stdout + stderr).trim();
}

test.each([
  ['no package.json', {}],
  ['no type', { 'package.json': '{}' }],
  ['type commonjs', { 'package.json': '{ "type": "commonjs" }' }],
  ['type module', { 'package.json': '{ "type": "module" }' }],
])('runs TypeScript with kernels in a folder with %s', (_, files) => {
  const output = run({
    ...files,
    'main.ts': `import { law, Law } from './laws/law.ts';
      const chosen: Law = await law;
      console.log(chosen(1), chosen${CAPTURE}.file, chosen${CAPTURE}.names.Kind().Soft);`,
    'laws/law.ts': `export type Law = (r: number) => number;
      enum Kind { Hard, Soft }
      export const law: Law = (r) => { 'use kernel'; return r + Kind.Soft; };`,
  });
  expect(output).toBe('2 laws/law.ts 1');
});

test('finds TypeScript files however their imports are written', () => {
  const files = { 'a.ts': 1, 'b.ts': 2, 'c.mts': 3, 'd/index.ts': 4, 'e.mjs': 5, 'e.mts': 0 };
  const output = run({
    ...Object.fromEntries(Object.entries(files).map(([name, value]) => [name, `export default '${value}';`])),
    'main.ts': `import a from './a.js'; import b from './b'; import c from './c.mjs'; import d from './d';
      import e from './e.mjs'; console.log(a + b + c + d + e);`,
  });
  expect(output).toBe('12345');
});

test('captures JavaScript that a package ships, and leaves its other files alone', () => {
  const output = run({
    'node_modules/modern/package.json': '{ "type": "module", "main": "index.js" }',
    'node_modules/modern/index.js': "export function soft() { 'use kernel'; }",
    'node_modules/older/index.js': "exports.hard = function () { 'use kernel'; }; exports.size = require('./size');",
    'node_modules/older/size.js': "module.exports = 'large';",
    'main.ts': `import { soft } from 'modern'; import { hard, size } from 'older';
      console.log(soft${CAPTURE}.file, hard${CAPTURE}.name, size);`,
  });
  expect(output).toBe('node_modules/modern/index.js hard large');
});

test('can be installed by a running script', () => {
  const files = {
    'command.mjs': `await import('${register}'); console.log((await import('./scene.ts')).default${CAPTURE}.file);`,
    'scene.ts': "export default (r: number) => { 'use kernel'; return r; };",
  };
  expect(run(files, ['command.mjs'])).toBe('scene.ts');
});

test('gives the running copy of tilework to a script that has none', () => {
  expect(run({ 'main.ts': "console.log(import.meta.resolve('tilework/register'));" })).toBe(register);
});

test("prefers a project's own copy of tilework", () => {
  const output = run({
    'node_modules/tilework/package.json':
      '{ "name": "tilework", "exports": { ".": "./own.mjs", "./package.json": "./package.json" } }',
    'node_modules/tilework/own.mjs': "export default 'own';",
    'main.ts': "import copy from 'tilework'; console.log(copy);",
  });
  expect(output).toBe('own');
});

test("points stack traces at the user's line and column", () => {
  const output = run({
    'main.ts': [
      'interface Gone {',
      '  size: number;',
      '}',
      'const law = (r: number): number => {',
      "  'use kernel';",
      '  throw new Error(String(r));',
      '}; law(1);',
    ].join('\n'),
  });
  expect(output).toMatch(/at law \(.*main\.ts:6:9\)\n.*main\.ts:7:4/);
});

test('reports a syntax error with its line and column', () => {
  expect(run({ 'main.ts': '// σ\nconst ε = ;' })).toContain('main.ts:2:11: Unexpected token');
});
