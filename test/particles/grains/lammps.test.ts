/** LAMMPS and Tilework each take one run from the same data file. */
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Frame } from 'tilework/formats';
import { fromFile, hertz, hooke, type Sides } from 'tilework/particles';
import { expect, test } from 'vitest';
import { createProject } from '../../plugin/project.ts';
import { onEveryDevice, precisionsOf } from '../../support/devices.ts';
import { requirePrograms } from '../../support/requirements.ts';
import { boxOf, expectWithin, relativeError, start } from '../samples.ts';
import { floorOf, frameOf, shearedBed, tilted } from './samples.ts';

const LAW = { stiffness: 5000, damping: 20, friction: 0.5 };
const TIMESTEP = 0.0006;
const BOX = boxOf([8, 8, 8]);

const COLLISION = frameOf(
  [
    { position: [4.2, 4.5, 4.2], velocity: [-1, 0, 0.3], angularVelocity: [3, -1, 2], radius: 0.7, mass: 2.5 },
    { position: [3, 4, 4], velocity: [2, 0.2, 0], angularVelocity: [0, 4, -1] },
  ],
  BOX,
);

const CASES = [
  { name: "an oblique collision by Hooke's law", model: 'hooke', frame: COLLISION, steps: 300 },
  { name: "an oblique collision by Hertz's law", model: 'hertz', frame: COLLISION, steps: 300 },
  {
    name: 'a grain that skids and then rolls down a slope, into a reflecting side',
    model: 'hooke',
    frame: frameOf([{ position: [1, 7.5, 0.5], velocity: [0.3, 0.4, 0], angularVelocity: [0, -0.5, 0.2] }], BOX),
    steps: 5000,
    reflects: true,
  },
  { name: "a chute of 2,000 grains by Hooke's law", model: 'hooke', frame: shearedBed([10, 10, 20]), steps: 200 },
  { name: "a chute of 2,000 grains by Hertz's law", model: 'hertz', frame: shearedBed([10, 10, 20]), steps: 200 },
].map((item) => ({ reflects: false, ...item }));

type Case = (typeof CASES)[number];

const FIELDS = ['position', 'velocity', 'angularVelocity', 'force', 'torque'];

function dataFileOf({ count, box, fields }: Frame): string {
  const rows = (row: (k: number, three: (name: string) => number[]) => number[]) =>
    Array.from({ length: count }, (_, k) =>
      [k + 1, ...row(k, (name) => (fields[name] as number[]).slice(3 * k, 3 * k + 3))].join(' '),
    ).join('\n');
  const density = (k: number) => fields.mass![k] / ((4 / 3) * Math.PI * fields.radius![k] ** 3);
  return `${[
    'Grains',
    `${count} atoms\n1 atom types`,
    ['x', 'y', 'z'].map((axis, k) => `0 ${box!.vectors[k][k]} ${axis}lo ${axis}hi`).join('\n'),
    'Atoms # sphere',
    rows((k, three) => [1, 2 * fields.radius![k], density(k), ...three('position')]),
    'Velocities',
    rows((_, three) => [...three('velocity'), ...three('angularVelocity')]),
  ].join('\n\n')}\n`;
}

function runLammps({ model, frame, steps, reflects }: Case) {
  const law = `${LAW.stiffness} NULL ${LAW.damping} NULL ${LAW.friction} 1`;
  const input = `
    atom_style sphere
    boundary p ${reflects ? 'f' : 'p'} f
    newton off
    comm_modify vel yes
    read_data start.data
    pair_style gran/${model}/history ${law}
    pair_coeff * *
    neighbor 0.1 bin
    neigh_modify delay 0 every 1 check yes
    timestep ${TIMESTEP}
    fix move all nve/sphere
    fix fall all gravity 1 chute 26
    fix floor all wall/gran hooke/history ${law} zplane 0 NULL
    ${reflects ? 'fix sides all wall/reflect ylo EDGE yhi EDGE' : ''}
    compute speed all ke
    compute spin all erotate/sphere
    thermo_style custom c_speed c_spin
    thermo_modify norm no
    dump end all custom ${steps} end.dump x y z vx vy vz omegax omegay omegaz fx fy fz tqx tqy tqz
    dump_modify end sort id format float %.17g
    run ${steps}
    print "$(c_speed) $(c_spin)" file end.txt
  `;
  const data = dataFileOf(frame);
  const cwd = createProject({ 'in.txt': input, 'start.data': data });
  execFileSync('lmp', ['-log', 'none', '-in', 'in.txt'], { cwd });
  const [dump, energies] = ['end.dump', 'end.txt'].map((name) => readFileSync(join(cwd, name), 'utf8').trim());
  const rows = dump.split('\n').slice(-frame.count);
  const fields = FIELDS.map((_, k) => rows.flatMap((row) => row.split(' ', 3 * k + 3).slice(-3)).map(Number));
  return { data, fields, energies: energies.split(' ').map(Number) };
}

const results = new Map<Case, ReturnType<typeof runLammps>>();

onEveryDevice((open, kind) => {
  const runs = precisionsOf(kind).flatMap((precision, _, all) =>
    CASES.filter(({ frame: { count } }) =>
      kind === 'js' ? count === 2 && precision === 'f64' : precision === all.at(-1) || count > 10,
    ).map((item) => [precision, item.name, item] as const),
  );
  test.for(runs)('in %s, %s agrees with LAMMPS', async ([precision, , item], context) => {
    requirePrograms(context, 'lmp');
    if (!results.has(item)) results.set(item, runLammps(item));
    const { data, fields, energies } = results.get(item)!;
    const particles = fromFile(join(createProject({ 'start.data': data }), 'start.data'));
    const sides: Sides = { y: item.reflects ? 'reflecting' : 'periodic', z: 'open' };
    const forces = [(item.model === 'hooke' ? hooke : hertz)(LAW), tilted(26)];
    const settings = { walls: [floorOf(hooke(LAW))], sides, timestep: TIMESTEP, tiles: 8 };
    const simulation = await start(await open({ precision }), particles, forces, settings);
    await simulation.step(item.steps);
    const bound = precision === 'f64' ? 1e-6 : 1e-3;
    for (const [k, name] of FIELDS.entries()) {
      const ours = Array.from(await simulation.read(name), (value, at) => {
        // LAMMPS wraps positions only when it rebuilds its lists.
        const period = item.frame.box!.vectors[at % 3][at % 3];
        return name === 'position' ? value - period * Math.round((value - fields[k][at]) / period) : value;
      });
      if (fields[k].some((value) => value !== 0)) expectWithin(name, relativeError(ours, fields[k]), bound);
      else expect(ours.every((value) => value === 0)).toBe(true);
    }
    const { kineticEnergy, rotationalEnergy } = await simulation.observe();
    expectWithin('kinetic', kineticEnergy / energies[0] - 1, bound);
    expectWithin('rotational', rotationalEnergy! / energies[1] - 1, bound);
    expect(relativeError(fields[2], item.frame.fields.angularVelocity!)).toBeGreaterThan(0.1);
  });
});
