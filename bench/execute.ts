/** Runs other programs, the `tilework` command among them, in the work folder. */

import { execFile } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import type { Observation } from 'tilework/particles';
import { WORK_FOLDER } from './settings.ts';

export type Environment = Record<string, string>;

export const COMMAND = pathTo('../dist/cli/main.js');

export interface SceneRun {
  readonly last: Observation;
  readonly loopSeconds: number;
  readonly stderr: string;
}

/** A path from the folder of the benchmarks. */
export function pathTo(relative: string): string {
  return fileURLToPath(new URL(relative, import.meta.url));
}

export function execute(
  [program, ...args]: readonly string[],
  environment: Environment = {},
): Promise<{ stdout: string; stderr: string }> {
  const options = { cwd: WORK_FOLDER, env: { ...process.env, ...environment }, maxBuffer: 2 ** 26 };
  return new Promise((resolve, reject) => {
    execFile(program, args, options, (cause, stdout, stderr) => {
      if (!cause) return resolve({ stdout, stderr });
      const complaint = `${stdout}${stderr}`.trim().split('\n').slice(-12).join('\n') || cause.message;
      reject(new Error(`${program} failed: ${complaint}`, { cause }));
    }).stdin?.end();
  });
}

export async function runScene(scene: string, flags: readonly string[], environment: Environment): Promise<SceneRun> {
  const line = [process.execPath, COMMAND, 'run', pathTo(scene), '--json', ...flags];
  const { stdout, stderr } = await execute(line, environment);
  const [last, end] = stdout.trim().split('\n').slice(-2);
  const { summary } = JSON.parse(end) as { summary: { loopSeconds: number } };
  return { last: JSON.parse(last) as Observation, loopSeconds: summary.loopSeconds, stderr };
}
