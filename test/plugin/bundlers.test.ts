import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import * as esbuild from 'esbuild';
import { rollup } from 'rollup';
import plugin, { tilework } from 'tilework/plugin';
import * as vite from 'vite';
import { expect, test } from 'vitest';
import webpack from 'webpack';
import { createProject } from './project.ts';

const files = (extension, annotation) => ({
  'constants.js': 'export const strength = 10;',
  [`main.${extension}`]: `import { strength } from './constants.js';
    class Spring { force(stretch${annotation}) { 'use kernel'; return hooke(stretch); } }
    function hooke(stretch${annotation}) { 'use kernel'; return strength * stretch; }
    const key = Symbol.for('tilework.capture');
    const { name, source, names } = new Spring().force[key].names.hooke()[key];
    console.log(name, /hooke.(\\w+)/.exec(source)[1], names.strength(), new Spring().force(2));`,
});

const bundlers = {
  vite: (entry, folder) =>
    vite.build({
      root: folder,
      configFile: false,
      logLevel: 'silent',
      plugins: [tilework.vite()],
      build: { minify: true, lib: { entry, formats: ['es'], fileName: () => 'bundle.mjs' } },
    }),
  esbuild: (entry, folder) =>
    esbuild.build({
      entryPoints: [entry],
      bundle: true,
      minify: true,
      target: 'es2020',
      outfile: join(folder, 'dist/bundle.mjs'),
      plugins: [tilework.esbuild()],
    }),
  rollup: async (input, folder) => {
    const bundle = await rollup({ input, plugins: [tilework.rollup()] });
    await bundle.write({ file: join(folder, 'dist/bundle.mjs') });
  },
  webpack: (entry, folder) =>
    new Promise((resolve, reject) => {
      const output = { path: join(folder, 'dist'), filename: 'bundle.mjs' };
      webpack({ mode: 'production', entry, output, plugins: [tilework.webpack()] }, (error, stats) =>
        error || stats.hasErrors() ? reject(error ?? new Error(stats.toString())) : resolve(stats),
      );
    }),
};

test.each([
  ['vite', 'ts'],
  ['esbuild', 'ts'],
  ['rollup', 'js'],
  ['webpack', 'js'],
])('a production build by %s keeps captures', async (bundler, extension) => {
  const folder = createProject(files(extension, extension === 'ts' ? ': number' : ''));
  await bundlers[bundler](join(folder, `main.${extension}`), folder);
  const output = execFileSync(process.execPath, [join(folder, 'dist/bundle.mjs')], { encoding: 'utf8' });
  expect(output.trim()).toBe('hooke stretch 10 20');
});

test('a misplaced directive fails the build at its line', async () => {
  const folder = createProject({ 'main.ts': "export const a = 1;\n'use kernel';" });
  await expect(bundlers.vite(join(folder, 'main.ts'), folder)).rejects.toThrow("main.ts:2:1: 'use kernel' must be");
});

test('the plugin is the default export too', () => {
  expect(plugin).toBe(tilework);
});
