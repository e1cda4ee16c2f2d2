/** Finds a peer's program, and installs it if need be: from Debian, or from conda-forge into the user's cache. */

import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { Unavailable } from '../contest.ts';
import { execute } from '../execute.ts';

const CACHE = join(process.env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'tilework-bench');

/** An install that has failed is not tried again for the next contest. */
const attempts = new Map<string, Promise<void>>();

export function fromDebian(name: string, program: string): Promise<string> {
  const install = ['apt-get', 'install', '-y', '--no-install-recommends', name];
  return provide(`/usr/bin/${program}`, [['apt-get', 'update'], install]);
}

/** `program` is a path inside the environment. */
export function fromCondaForge(specification: string, program: string): Promise<string> {
  const prefix = join(CACHE, specification.split('=')[0]);
  const create = ['micromamba', 'create', '-y', '-p', prefix, '--override-channels', '-c', 'conda-forge'];
  return provide(join(prefix, program), [[...create, specification]]);
}

async function provide(path: string, commands: readonly string[][]): Promise<string> {
  const advice = commands.map((words) => words.join(' ')).join(' && ');
  const install = async (): Promise<void> => {
    console.log(`  (${advice})`);
    for (const command of commands) await execute(command, { DEBIAN_FRONTEND: 'noninteractive' });
  };
  if (!existsSync(path) && !attempts.has(advice)) attempts.set(advice, install());
  await attempts.get(advice)?.catch((error: Error) => {
    throw new Unavailable(`it is not installed, and ${error.message.split('\n')[0]}`);
  });
  if (!existsSync(path)) throw new Unavailable(`its package has no ${path}`);
  return path;
}
