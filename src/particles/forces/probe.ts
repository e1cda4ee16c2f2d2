/** A *probe* runs the compiler's front end over a law, to check what it gives and to learn what it reads. */

import { type Capture, captureOf } from '../../capture/captured.ts';
import { KernelError, locationOf } from '../../compiler/diagnostic.ts';
import { walk } from '../../compiler/ir.ts';
import { lower } from '../../compiler/syntax/lower.ts';
import { input, type KernelArguments, output } from '../../data/access.ts';
import { type Fields, i32, real, struct } from '../../data/schema.ts';
import { vec3 } from '../../data/vector.ts';
import { SPHERE_FIELDS } from '../engine/record.ts';
import { contactOf, type Grain } from './contact.ts';
import type { BoundExternalForce, BoundPairForce, PairResult } from './force.ts';

export interface Findings {
  /** The fields of a particle that the law reads. */
  readonly traits: Fields;
  /** The fields that it adds to each particle. */
  readonly fields: Fields;
  readonly spheres: boolean;
}

export function probe(bound: BoundPairForce | BoundExternalForce): Findings {
  const { fields, kind } = bound;
  const known: Fields = {
    id: i32,
    type: i32,
    mass: real,
    velocity: vec3,
    radius: real,
    angularVelocity: vec3,
    ...fields,
    ...(kind === 'external' && { position: vec3 }),
  };
  const { particles: read, results: given } = columnsUsed(bound, known);
  const turns = given.has('torque') || given.has('otherTorque');
  if (kind === 'pair' && turns && bound.reciprocal !== given.has('otherTorque')) {
    throw new KernelError(
      locationOf(captureOf(bound.law) as Capture),
      bound.reciprocal
        ? 'a reciprocal law runs once for each pair, so with torque it must give otherTorque too'
        : 'a law that is not reciprocal runs from both sides, so it gives torque and no otherTorque',
    );
  }
  const spheres = turns || Object.keys(SPHERE_FIELDS).some((name) => read.has(name) && !Object.hasOwn(fields, name));
  const traits = Object.fromEntries(Object.entries(known).filter(([name]) => read.has(name)));
  return { traits, fields, spheres };
}

/** The fields that the law reads of its particles, and the parts that it gives. */
function columnsUsed(
  bound: BoundPairForce | BoundExternalForce,
  known: Fields,
): Record<'particles' | 'results', Set<string>> {
  const { Parameters, kind, law } = bound;
  const [touches, State] = kind === 'pair' ? [bound.gap !== undefined, bound.State] : [];
  const parameters = {
    separation: vec3,
    overlap: real,
    recollection: struct(State ? { state: State, elapsed: real } : {}),
    particles: input(struct(known)),
    values: Parameters,
    results: output(struct({ force: vec3, energy: real, torque: vec3, otherTorque: vec3, state: State ?? struct({}) })),
  };
  const trial = (i: number, given: KernelArguments<typeof parameters>): void => {
    'use kernel';
    const { separation, particles, values, results } = given;
    const [self, other] = [particles[0], particles[1]] as unknown as Grain[];
    const contact = touches ? contactOf(separation, given.overlap, self, other) : {};
    const result: PairResult & { readonly state?: object } =
      kind === 'pair' ? law(separation, self, other, values, { ...contact, ...given.recollection }) : law(self, values);
    const { force, energy = 0 } = result;
    results[i].force = force;
    results[i].energy = energy;
    if ('torque' in result) results[i].torque = result.torque as never;
    if ('otherTorque' in result) results[i].otherTorque = result.otherTorque as never;
    if (State) results[i].state = result.state as never;
  };
  const capture = captureOf(trial) as Capture;
  const used = { particles: new Set<string>(), results: new Set<string>() };
  try {
    const { body } = lower({ launch: 'element', parameters, capture }, 1, {
      precision: 'mixed',
      fuses: false,
      logs: true,
    });
    walk(body, (instruction) => {
      if (instruction.kind === 'column') used[instruction.binding.name as 'results']?.add(instruction.column.path[0]);
      if (instruction.kind === 'fail' && instruction.site.location.capture === capture)
        throw new KernelError(instruction.site.location, 'some path gives nothing');
    });
  } catch (error) {
    // The probe's own lines fail only on what the law gave them.
    if (!(error instanceof KernelError) || error.file !== capture.file) throw error;
    throw new KernelError(
      locationOf(captureOf(law) as Capture),
      `a law must return { force: a vec3, energy?: a number${State ? ', state: all that it declares' : ''} }, with the same parts on every path, but ${error.reason}`,
    );
  }
  return used;
}
