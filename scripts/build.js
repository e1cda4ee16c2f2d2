// Compiles src/ to dist/ with no type check: capture/ first, and then the rest with it. Then it bundles for browsers.
// This file is JavaScript because it runs before there is anything that can load TypeScript.
import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { fileURLToPath } from 'node:url';
import { transformSync } from 'oxc-transform';
import { bundleForScriptTags, bundleThreadScript } from './bundle.js';

process.chdir(fileURLToPath(new URL('..', import.meta.url)));

const THREAD_SCRIPT = 'devices/cpu/thread-script';
const sources = list('src').filter((path) => /(?<!\.d)\.ts$/.test(path) && path !== `${THREAD_SCRIPT}.ts`);
for (const path of sources) if (path.startsWith('capture/')) compile(path, (_, text) => text);
const { captureOwnKernels } = await import('../dist/capture/own-transform.js');
for (const path of sources) if (!path.startsWith('capture/')) compile(path, captureOwnKernels);

for (const path of list('dist')) {
  if (path.startsWith('browser/')) continue;
  const source = path.replace(/\.(js|d\.ts)$/, '.ts');
  if (source !== path && !existsSync(`src/${source}`)) rmSync(`dist/${path}`, { force: true });
}

try {
  replace(`dist/${THREAD_SCRIPT}.js`, await bundleThreadScript());
  const bundles = await bundleForScriptTags();
  for (const { path, text } of bundles) replace(path, text);
  for (const name of list('dist/browser')) {
    const path = `dist/browser/${name}`;
    if (name.endsWith('.js') && !bundles.some((bundle) => bundle.path === path)) rmSync(path, { force: true });
  }
} catch (error) {
  // Work in Node can go on beside an import that does not resolve yet. A package must be whole.
  console.error(`The bundles for browsers were not built. ${error.message}`);
  if (process.env.npm_lifecycle_event === 'prepare') process.exitCode = 1;
}

function list(folder) {
  return readdirSync(folder, { recursive: true }).map((path) => path.replaceAll('\\', '/'));
}

function compile(path, capture) {
  try {
    const text = readFileSync(`src/${path}`, 'utf8');
    const { code, errors } = transformSync(`src/${path}`, capture(path, text), {
      sourceType: 'module',
      typescript: { rewriteImportExtensions: true },
    });
    if (errors.length > 0) throw new Error(errors.map((error) => error.codeframe ?? error.message).join('\n'));
    replace(`dist/${path.replace(/\.ts$/, '.js')}`, code);
  } catch (error) {
    console.error(error.message);
    process.exitCode = 1;
  }
}

// Other builds and tests may be using dist/, so they must never see half a file.
function replace(path, code) {
  if (existsSync(path) && readFileSync(path, 'utf8') === code) return;
  mkdirSync(dirname(path), { recursive: true });
  const draft = `${path}.${process.pid}`;
  writeFileSync(draft, code, { mode: path === 'dist/cli/main.js' ? 0o755 : 0o644 });
  renameSync(draft, path);
}
