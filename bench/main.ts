/** `npm run bench`: the speed targets, each beside its peer. A *suite* is one kind of work. */

import { rmSync } from 'node:fs';
import { cpus } from 'node:os';
import { Argument, Command, InvalidArgumentError, Option } from 'commander';
import { listDevices } from 'tilework';
import { KINDS, type Settings, THREADS, WORK_FOLDER } from './settings.ts';
import { compile, overhead, start } from './suites/latency.ts';
import { BED_SIZES, chute } from './suites/chute.ts';
import { hashMap, sort } from './suites/collections.ts';
import { drift } from './suites/drift.ts';
import { gpuMelt } from './suites/gpu.ts';
import { large } from './suites/large.ts';
import { melt, SIZES } from './suites/melt.ts';
import { gravity, mandelbrot } from './suites/numba.ts';
import { neighbours } from './suites/neighbours.ts';
import { plummerSphere } from './suites/plummer.ts';
import { shapes } from './suites/shapes.ts';

// `large` and `plummer` come early: a child's peak memory counts from the size of this process when it starts.
const SUITES = {
  melt,
  large,
  plummer: plummerSphere,
  chute,
  gpu: gpuMelt,
  start,
  compile,
  overhead,
  mandelbrot,
  gravity,
  shapes,
  sort,
  map: hashMap,
  octree: neighbours,
  drift,
};

process.on('exit', () => rmSync(WORK_FOLDER, { recursive: true }));
process.on('SIGINT', () => process.exit(130));

const command = new Command('npm run bench --')
  .addArgument(new Argument('[suites...]', 'the suites to run (default: all)').choices(Object.keys(SUITES)))
  .addOption(
    new Option('--size <atoms>', 'only this size of the melt or the chute').choices(
      [...new Set([...SIZES, ...BED_SIZES])].map(String),
    ),
  )
  .addOption(new Option('--device <kind>', 'only this device, and its peers').choices([...KINDS, 'webgpu']))
  .option('--rounds <count>', 'how many turns each entrant gets (default: 3)', (text) => {
    if (!/^[1-9]\d*$/.test(text)) throw new InvalidArgumentError('It must be a whole number from 1.');
    return Number(text);
  })
  .option('--quick', 'one round of very little work, to check that every row runs')
  .parse();
const options = command.opts<{ size?: string; device?: string; rounds?: number; quick?: true }>();

console.log(`${cpus()[0].model}, ${THREADS} threads, Node ${process.version}`);
const devices = await listDevices();
for (const { kind, available, detail } of devices)
  if (kind !== 'js') console.log(`${kind}${available ? '' : ' is skipped'}: ${detail}`);
if (options.quick) console.log('This is a quick run, so its figures mean nothing.');

const settings: Settings = {
  kinds: KINDS.filter(
    (kind) => (options.device ?? kind) === kind && devices.some((found) => found.kind === kind && found.available),
  ),
  gpu: devices.find(({ kind, available }) => kind === 'webgpu' && available && (options.device ?? kind) === kind)
    ?.detail,
  hasAvx512: devices.some(({ detail }) => detail.includes('AVX-512')),
  size: options.size === undefined ? undefined : Number(options.size),
  rounds: options.rounds ?? (options.quick ? 1 : 3),
  quick: options.quick ?? false,
};
if (options.device && settings.kinds.length === 0 && !settings.gpu) command.error(`${options.device} cannot run here.`);
const chosen = options.device === 'webgpu' ? ['gpu'] : command.args.length > 0 ? command.args : Object.keys(SUITES);
for (const [name, suite] of Object.entries(SUITES)) if (chosen.includes(name)) await suite(settings);
