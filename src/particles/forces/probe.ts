/** A *probe* runs the compiler's front end over a law, to check what it gives and to learn what it reads. */

import { type Capture, captureOf } from '../../capture/captured.ts';
import { KernelError, locationOf } from '../../compiler/diagnostic.ts';
import { walk } from '../../compiler/ir.ts';
import { lower } from '../../compiler/syntax/lower.ts';
import { input, type KernelArguments, output } from '../../data/access.ts';
import { type Fields, i32, real, struct } from '../../data/schema.ts';
import { vec3 } from '../../data/vector.ts';
import type { BoundForce } from './force.ts';

/** The fields of a particle that a force's law reads. */
export function traitsOf(bound: BoundForce): Fields {
  const { fields, Parameters, kind, law } = bound;
  const traits: Fields = {
    id: i32,
    type: i32,
    mass: real,
    velocity: vec3,
    ...fields,
    ...(kind === 'external' && { position: vec3 }),
  };
  const parameters = {
    separation: vec3,
    particles: input(struct(traits)),
    values: Parameters,
    results: output(struct({ force: vec3, energy: real })),
  };
  const probe = (i: number, { separation, particles, values, results }: KernelArguments<typeof parameters>): void => {
    'use kernel';
    const { force, energy = 0 } =
      kind === 'pair' ? law(separation, particles[0], particles[1], values) : law(particles[0], values);
    results[i] = { force, energy };
  };
  const capture = captureOf(probe) as Capture;
  const read = new Set<string>();
  try {
    const { body } = lower({ launch: 'element', parameters, capture }, 1, {
      precision: 'mixed',
      fuses: false,
      logs: true,
    });
    walk(body, (instruction) => {
      if (instruction.kind === 'column' && instruction.binding.name === 'particles')
        read.add(instruction.column.path[0]);
      if (instruction.kind === 'fail' && instruction.site.location.capture === capture)
        throw new KernelError(instruction.site.location, 'some path gives nothing');
    });
  } catch (error) {
    // The probe's own lines fail only on what the law gave them.
    throw error instanceof KernelError && error.file === capture.file ? badResult(law, error.reason) : error;
  }
  return Object.fromEntries(Object.entries(traits).filter(([name]) => read.has(name)));
}

function badResult(law: BoundForce['law'], reason: string): KernelError {
  return new KernelError(
    locationOf(captureOf(law) as Capture),
    `a law must return { force: a vec3, energy?: a number }, with the same parts on every path, but ${reason}`,
  );
}
