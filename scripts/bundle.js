// Bundles parts of dist/ for browsers. Nothing here writes a file.
import { readdirSync, readFileSync } from 'node:fs';
import { relative } from 'node:path';
import { build } from 'esbuild';

const ENTRIES = {
  tilework: 'dist/index.js',
  particles: 'dist/particles/index.js',
  collections: 'dist/collections/index.js',
  formats: 'dist/formats/index.js',
  geometry: 'dist/geometry/index.js',
  tiles: 'dist/tiles/index.js',
  viewer: 'dist/viewer/index.js',
};

const OPTIONS = { bundle: true, minify: true, write: false, target: 'es2023', logLevel: 'silent' };

/** The module that holds a worker's whole script as a string. */
export async function bundleThreadScript() {
  const withoutItself = {
    name: 'without itself',
    setup: (bundler) =>
      bundler.onResolve({ filter: /\/thread-script\.js$/ }, ({ path }) => ({
        path,
        external: true,
        sideEffects: false,
      })),
  };
  const { outputFiles } = await build({
    ...OPTIONS,
    entryPoints: ['dist/devices/cpu/worker.js'],
    format: 'iife',
    plugins: [withoutItself],
  });
  return `export const THREAD_SCRIPT = ${JSON.stringify(outputFiles[0].text)};\n`;
}

/** Modules for a plain script tag, as paths and texts. They share chunks, which come first, so each module is there once. */
export async function bundleForScriptTags() {
  const { outputFiles, metafile } = await build({
    ...OPTIONS,
    metafile: true,
    entryPoints: ENTRIES,
    format: 'esm',
    splitting: true,
    outdir: 'dist/browser',
    chunkNames: 'chunks/[hash]',
  });
  const scripts = outputFiles
    .map(({ path, text }) => ({ path: relative('.', path).replaceAll('\\', '/'), text }))
    .sort((a, b) => b.path.includes('/chunks/') - a.path.includes('/chunks/'));
  return [...scripts, { path: 'dist/browser/LICENSES.txt', text: licencesOf(Object.keys(metafile.inputs)) }];
}

/** The notices of the packages that these files belong to, which must travel with copies of their code. */
function licencesOf(paths) {
  const folders = new Set(paths.flatMap((path) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(path)?.[0] ?? []));
  const notices = [...folders].map((folder) => {
    const file = readdirSync(folder).find((name) => /^licen[cs]e/i.test(name));
    return `${folder.replace(/^.*node_modules\//, '')}\n\n${readFileSync(`${folder}/${file}`, 'utf8')}`;
  });
  return notices.sort().join('\n\n');
}
