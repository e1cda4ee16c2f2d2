/** The package as a user gets it: packed from a copy of the sources, and unpacked in a project outside the checkout. */
import { spawnSync } from 'node:child_process';
import { cpSync, mkdirSync, mkdtempSync, readFileSync, realpathSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { expect } from 'vitest';

const manifest = JSON.parse(readFileSync('package.json', 'utf8'));

export function createRoot(): string {
  return realpathSync(mkdtempSync(join(tmpdir(), 'tilework-')));
}

/** Gives what the command printed. It must succeed. */
export function runIn(cwd: string, command: string, args: string[]): string {
  const { stdout, stderr, status } = spawnSync(command, args, { cwd, encoding: 'utf8' });
  expect(status, stdout + stderr).toBe(0);
  return stdout;
}

/** Copies `template` to `project`, and installs the package there. It packs in a folder beside `project`. */
export function installPacked(template: string, project: string): void {
  // Packing builds, which must not happen in the dist/ that other tests are using.
  const sources = join(project, '../sources');
  for (const name of ['package.json', 'tsconfig.json', 'scripts', 'src'])
    cpSync(name, join(sources, name), { recursive: true });
  link(resolve('node_modules'), join(sources, 'node_modules'));
  runIn(sources, 'npm', ['pack', '--silent']);

  const installed = join(project, 'node_modules/tilework');
  cpSync(template, project, { recursive: true });
  writeFileSync(join(project, 'package.json'), '{ "type": "module" }');
  mkdirSync(installed, { recursive: true });
  runIn(installed, 'tar', ['-xzf', join(sources, `tilework-${manifest.version}.tgz`), '--strip-components=1']);
  // Links take the place of a download. The package can reach only the dependencies that it declares.
  for (const name of Object.keys(manifest.dependencies))
    link(resolve('node_modules', name), join(project, 'node_modules', name));
  link(join(installed, manifest.bin.tilework), join(project, 'node_modules/.bin/tilework'));
}

function link(target: string, path: string): void {
  mkdirSync(dirname(path), { recursive: true });
  symlinkSync(target, path);
}
