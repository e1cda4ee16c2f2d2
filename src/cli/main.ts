#!/usr/bin/env node
/** The `tilework` command. Each subcommand loads its own code, so that none pays for another's start-up. */

import { createRequire } from 'node:module';
import { Command, InvalidArgumentError, Option } from 'commander';
import { explain } from './explain.ts';
import { isClosedPipe } from './output.ts';
import type { RunOptions } from './run.ts';
import type { ViewFlags } from './view.ts';

const { version, description } = createRequire(import.meta.url)('../../package.json') as Record<string, string>;
const command = new Command('tilework').description(description).version(version);

withDeviceFlags(command.command('run'))
  .description('run a scene, and report its temperature, energy and pressure')
  .argument('<scene>', 'a TypeScript or JavaScript file whose default export is scene({ ... })')
  .option('--steps <step>', "the step to stop at (default: the scene's steps)", wholeFrom(0))
  .option('--json', 'print one JSON object a line, and nothing else, on standard output')
  .action(async (path: string, options: RunOptions) => (await import('./run.ts')).run(path, options));

withDeviceFlags(command.command('view'))
  .description('watch a scene run, or play a trajectory, in a browser')
  .argument('<file>', 'a scene, or a file of particles: XYZ or LAMMPS data')
  .option('--port <number>', 'the port to listen on, at 127.0.0.1 (default: any that is free)', wholeFrom(0, 65535))
  .action(async (path: string, options: ViewFlags) => (await import('./view.ts')).view(path, options));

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

function withDeviceFlags(subcommand: Command): Command {
  return subcommand
    .option('--device <kind>', 'auto, or a kind that `tilework devices` lists (default: auto)')
    .option('--threads <count>', 'how many threads to use (default: one for each core)', wholeFrom(1))
    .addOption(new Option('--precision <name>', 'the width of forces').choices(['mixed', 'f64']).default('mixed'));
}

function wholeFrom(least: number, most = Infinity): (text: string) => number {
  return (text) => {
    const value = Number(text);
    if (text.trim() !== '' && Number.isSafeInteger(value) && value >= least && value <= most) return value;
    throw new InvalidArgumentError(`It must be a whole number from ${least}${most < Infinity ? ` to ${most}` : ''}.`);
  };
}
