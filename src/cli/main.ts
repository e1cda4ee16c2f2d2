#!/usr/bin/env node
/** The `tilework` command. Each subcommand loads its own code, so that none pays for another's start-up. */

import { createRequire } from 'node:module';
import { Command, InvalidArgumentError, Option } from 'commander';
import { explain } from './explain.ts';
import { isClosedPipe } from './output.ts';
import type { RunOptions } from './run.ts';

const { version, description } = createRequire(import.meta.url)('../../package.json') as Record<string, string>;
const command = new Command('tilework').description(description).version(version);

command
  .command('run')
  .description('run a scene, and report its temperature, energy and pressure')
  .argument('<scene>', 'a TypeScript or JavaScript file whose default export is scene({ ... })')
  .option('--device <kind>', 'auto, or a kind that `tilework devices` lists (default: auto)')
  .option('--threads <count>', 'how many threads to use (default: one for each core)', wholeFrom(1))
  .addOption(new Option('--precision <name>', 'the width of forces').choices(['mixed', 'f64']).default('mixed'))
  .option('--steps <step>', "the step to stop at (default: the scene's steps)", wholeFrom(0))
  .option('--json', 'print one JSON object a line, and nothing else, on standard output')
  .action(async (path: string, options: RunOptions) => (await import('./run.ts')).run(path, options));

command
  .command('devices')
  .description('list the kinds of device, and say why any cannot run here')
  .action(async () => (await import('./devices.ts')).showDevices());

try {
  await command.parseAsync();
} catch (error) {
  if (!isClosedPipe(error)) {
    console.error(`error: ${explain(error)}`);
    process.exitCode = 1;
  }
}

function wholeFrom(least: number): (text: string) => number {
  return (text) => {
    const value = Number(text);
    if (text.trim() !== '' && Number.isSafeInteger(value) && value >= least) return value;
    throw new InvalidArgumentError(`It must be a whole number from ${least}.`);
  };
}
