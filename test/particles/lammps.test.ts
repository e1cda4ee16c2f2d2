/** LAMMPS melts a crystal and writes it to a data file. Then it and Tilework each run on from that file. */
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fromFile, lattice, type LennardJonesOptions, lennardJones } from 'tilework/particles';
import { describe, test } from 'vitest';
import { createProject } from '../plugin/project.ts';
import { onEveryDevice, precisionsOf } from '../support/devices.ts';
import { requirePrograms } from '../support/requirements.ts';
import { expectWithin, start } from './samples.ts';

interface Case {
  name: string;
  /** The LAMMPS commands that set the coefficients. */
  commands: string[];
  options: LennardJonesOptions;
  /** One for each type. */
  masses?: number[];
  density?: number;
  cells?: number[];
  /** What an ε, a σ, a mass, a time, a temperature and a pressure of 1 are in these units. */
  scale?: typeof REDUCED;
  /** What follows `write_data`'s file name. */
  writing?: string;
  tiles?: number;
}

const REDUCED = { units: 'lj', epsilon: 1, sigma: 1, mass: 1, time: 1, temperature: 1, pressure: 1 };
const ARGON = [
  { units: 'real', epsilon: 0.238, sigma: 3.405, mass: 39.95, time: 2156, temperature: 119.8, pressure: 413 },
  { units: 'metal', epsilon: 0.0103, sigma: 3.405, mass: 39.95, time: 2.156, temperature: 119.8, pressure: 419 },
  {
    units: 'si',
    epsilon: 1.654e-21,
    sigma: 3.405e-10,
    mass: 6.63e-26,
    time: 2.156e-12,
    temperature: 119.8,
    pressure: 4.19e7,
  },
];

/** Kob and Andersen, Phys. Rev. E 51 (1995). */
const PAIRS = [
  { types: [1, 1], epsilon: 1, sigma: 1, cutoff: 2.5 },
  { types: [1, 2], epsilon: 1.5, sigma: 0.8, cutoff: 2 },
  { types: [2, 2], epsilon: 0.5, sigma: 0.88, cutoff: 2.2 },
] as const;
const MIXTURE = {
  commands: PAIRS.map(
    ({ types, epsilon, sigma, cutoff }) => `pair_coeff ${types.join(' ')} ${epsilon} ${sigma} ${cutoff}`,
  ),
  masses: [1, 1],
  density: 1.2,
};
const MELT = { commands: ['pair_coeff * * 1 1'], options: { epsilon: 1, sigma: 1, cutoff: 2.5 } };
const UNLIKE = ['pair_coeff 1 1 1 1', 'pair_coeff 2 2 0.6 0.8', 'pair_coeff 3 3 1.3 1.1'];

const CASES: Case[] = [
  { name: 'a box under twice the cutoff', ...MELT, cells: [2, 1, 2] },
  { name: 'the melt', ...MELT, cells: [8, 8, 8] },
  { name: 'the Kob-Andersen mixture', ...MIXTURE, options: { pairs: PAIRS }, writing: 'nocoeff', tiles: 4 },
  { name: "the Kob-Andersen mixture with the file's coefficients", ...MIXTURE, options: {}, writing: 'pair ij' },
  {
    name: 'three masses with arithmetic mixing and a shift',
    commands: [...UNLIKE, 'pair_modify mix arithmetic shift yes'],
    options: { epsilon: [1, 0.6, 1.3], sigma: [1, 0.8, 1.1], cutoff: 2.5, mixing: 'arithmetic', shift: true },
    masses: [1, 0.5, 7],
    tiles: 3,
  },
  {
    name: "geometric mixing of the file's coefficients",
    commands: UNLIKE,
    options: { cutoff: 2.5 },
    masses: [1, 2, 3],
  },
  ...ARGON.map((scale) => ({
    name: `argon in ${scale.units} units`,
    commands: [`pair_coeff * * ${scale.epsilon} ${scale.sigma}`],
    options: { epsilon: scale.epsilon, sigma: scale.sigma, cutoff: 2.5 * scale.sigma },
    scale,
  })),
];

/** Gives the data file, and the temperature, energies and pressure after 100 steps from it. */
function runLammps({
  commands,
  masses = [1],
  density = 0.8442,
  cells = [5, 5, 5],
  scale = REDUCED,
  writing = '',
}: Case) {
  const { units, sigma, mass, time, temperature } = scale;
  const style = [`units ${units}`, `pair_style lj/cut ${2.5 * sigma}`, `neighbor ${0.3 * sigma} bin`];
  const run = [
    ...commands,
    'neigh_modify every 1 delay 0 check yes',
    `timestep ${0.005 * time}`,
    'fix 1 all nve',
    'run 100',
  ];
  const input = [
    ...style,
    `lattice fcc ${units === 'lj' ? density : sigma * Math.cbrt(4 / density)}`,
    `region box block ${cells.map((count) => `-1 ${count - 1}`).join(' ')}`,
    `create_box ${masses.length} box`,
    'create_atoms 1 box',
    ...masses.slice(1).map((_, k) => `set group all type/fraction ${k + 2} 0.2 ${k + 1}`),
    ...masses.map((share, k) => `mass ${k + 1} ${share * mass}`),
    `velocity all create ${1.44 * temperature} 1`,
    ...run,
    `write_data start.data ${writing}`,
    'clear',
    ...style,
    'read_data start.data',
    'thermo_style custom temp ke pe press',
    'thermo_modify norm no',
    ...run,
    'print "$(temp) $(ke) $(pe) $(press)" file end.txt',
  ];
  const cwd = createProject({ 'in.txt': `${input.join('\n')}\n` });
  execFileSync('lmp', ['-log', 'none', '-in', 'in.txt'], { cwd });
  const [end, data] = ['end.txt', 'start.data'].map((name) => readFileSync(join(cwd, name), 'utf8'));
  return { data, end: end.split(' ').map(Number) };
}

const results = new Map<Case, ReturnType<typeof runLammps>>();

onEveryDevice((open, kind) => {
  describe.each(precisionsOf(kind))('in %s', (precision) => {
    test.for(kind === 'js' ? CASES.slice(0, 1) : CASES)(
      '100 steps agree with LAMMPS for $name',
      async (item, context) => {
        requirePrograms(context, 'lmp');
        if (!results.has(item)) results.set(item, runLammps(item));
        const { data, end } = results.get(item)!;
        const [temperature, kineticEnergy, potentialEnergy, pressure] = end;
        const { options, tiles, scale = REDUCED } = item;
        const particles = fromFile(join(createProject({ 'start.data': data }), 'start.data'));
        const simulation = await start(await open({ precision }), particles, [lennardJones(options)], {
          timestep: 0.005 * scale.time,
          units: scale.units as 'lj',
          tiles,
        });
        await simulation.step(100);
        const ours = await simulation.observe();
        const bound = precision === 'f64' ? 1e-8 : 1e-4;
        expectWithin('temperature', ours.temperature / temperature - 1, bound);
        expectWithin('kinetic', ours.kineticEnergy / kineticEnergy - 1, bound);
        expectWithin('potential', ours.potentialEnergy / potentialEnergy - 1, bound);
        expectWithin('pressure', (ours.pressure! - pressure) / scale.pressure, precision === 'f64' ? 1e-8 : 5e-4);
      },
    );
  });

  if (kind === 'js') return;

  // The GPU may be software.
  const [cells, stretch] = kind === 'webgpu' ? [7, 100] : [10, 500];

  test(`a melt of ${4 * cells ** 3} atoms keeps its energy for ${20 * stretch} steps`, {
    timeout: 300_000,
  }, async () => {
    const crystal = lattice({ kind: 'fcc', cells, density: 0.8442 });
    const force = lennardJones({ ...MELT.options, shift: true });
    const simulation = await start(await open({ precision: 'mixed' }), crystal, [force], {
      velocities: { temperature: 1.44 },
    });
    const energies = [];
    for (const steps of [300, ...Array(20).fill(stretch)]) {
      await simulation.step(steps);
      const { kineticEnergy, potentialEnergy, count } = await simulation.observe();
      energies.push((kineticEnergy + potentialEnergy) / count);
    }
    expectWithin('drift', Math.max(...energies.map((energy, _, [first]) => Math.abs(energy - first))), 5e-4);
  });
});
