// Compiles src/ to dist/ with no type check: capture/ first, and then the rest with it.
// This file is JavaScript because it runs before there is anything that can load TypeScript.
import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { fileURLToPath } from 'node:url';
import { transformSync } from 'oxc-transform';

process.chdir(fileURLToPath(new URL('..', import.meta.url)));

const sources = list('src').filter((path) => /(?<!\.d)\.ts$/.test(path));
for (const path of sources) if (path.startsWith('capture/')) compile(path, () => undefined);
const { captureKernels } = await import('../dist/capture/transform.js');
for (const path of sources) if (!path.startsWith('capture/')) compile(path, captureKernels);

for (const path of list('dist')) {
  const source = path.replace(/\.(js|d\.ts)$/, '.ts');
  if (source !== path && !existsSync(`src/${source}`)) rmSync(`dist/${path}`, { force: true });
}

function list(folder) {
  return readdirSync(folder, { recursive: true }).map((path) => path.replaceAll('\\', '/'));
}

function compile(path, capture) {
  try {
    const text = readFileSync(`src/${path}`, 'utf8');
    const captured = capture({ file: `tilework/src/${path}`, text });
    const { code, errors } = transformSync(`src/${path}`, captured?.code ?? text, {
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
