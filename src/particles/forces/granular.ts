/**
 * Frictional contact between grains: a spring and a dashpot along the normal, and another pair across it that slips at
 * Coulomb's limit. The formulas are those of Silbert et al., Phys. Rev. E 64, 051302 (2001), as LAMMPS has them in
 * `gran/hooke/history` and `gran/hertz/history`.
 */

import { type Vec3, vec3 } from '../../data/vector.ts';
import { ZERO } from '../../tiles/space.ts';
import type { Contact, Recollection } from './contact.ts';
import type { Force, Population } from './force.ts';
import {
  type Coefficients,
  coefficientsOf,
  type HertzOptions,
  type HookeOptions,
  type Model,
  settingsOf,
} from './granular-options.ts';
import { pairForce } from './pair-force.ts';

type Mutable<T> = { -readonly [K in keyof T]: T[K] };

/**
 * A linear spring.
 *
 * @example
 * hooke({ stiffness: 5000, restitution: 0.5, friction: 0.5 });
 */
export function hooke(options: HookeOptions): Force<Mutable<HookeOptions>> {
  return granular('hooke', options);
}

/**
 * Elastic spheres, whose springs stiffen with the radius of the patch on which they touch.
 *
 * @example
 * hertz({ youngsModulus: 70e9, poissonsRatio: 0.25, restitution: 0.9, friction: 0.3 });
 */
export function hertz(options: HertzOptions): Force<Mutable<HertzOptions>> {
  return granular('hertz', options);
}

function granular<Options extends HertzOptions>(model: Model, options: Options): Force<Options> {
  const parameters = Object.seal({ ...settingsOf(model, options) }) as Options;
  const [curved, bounces] = [model === 'hertz', parameters.restitution !== undefined];
  const bind = (population: Population): ReturnType<Force['bind']> => {
    const values = (): Coefficients => coefficientsOf(model, settingsOf(model, parameters), population.units);
    const force = pairForce(
      { gap: 0, reciprocal: true, state: { shear: vec3 }, parameters: values() },
      (_separation, self, other, coefficients, contact) => {
        'use kernel';
        const { overlap, reducedMass, reducedRadius, normal } = contact;
        const patch = curved ? Math.sqrt(overlap * reducedRadius) : 1;
        const dashpot = (damping: number): number =>
          damping * (bounces ? Math.sqrt(reducedMass * patch) : reducedMass * patch);
        const springs = {
          stiffness: coefficients.stiffness * patch,
          tangentialStiffness: coefficients.tangentialStiffness * patch,
          damping: dashpot(coefficients.damping),
          tangentialDamping: dashpot(coefficients.tangentialDamping),
          friction: coefficients.friction,
        };
        const { pressure, traction, shear } = rub(contact, springs);
        const turn = traction.cross(normal);
        const compression = (curved ? 0.4 : 0.5) * springs.stiffness * overlap * overlap;
        return {
          force: normal.mul(pressure).add(traction),
          torque: turn.mul(self.radius),
          otherTorque: turn.mul(other.radius),
          energy: compression + 0.5 * shear.mul(springs.tangentialStiffness).dot(shear),
          state: { shear },
        };
      },
    );
    return { ...force.bind(population), values };
  };
  return Object.freeze({ parameters, bind });
}

/** The force along the normal, the force across it, and how far the tangential spring is now stretched. */
function rub(
  { normal, overlap, velocity, state, elapsed }: Contact & Recollection<{ readonly shear: Vec3 }>,
  { stiffness, tangentialStiffness, damping, tangentialDamping, friction }: Coefficients,
): { pressure: number; traction: Vec3; shear: Vec3 } {
  'use kernel';
  const parting = velocity.dot(normal);
  const pressure = stiffness * overlap - damping * parting;
  const sliding = velocity.sub(normal.mul(parting));
  const stretched = state.shear.add(sliding.mul(elapsed));
  const shear = stretched.sub(normal.mul(stretched.dot(normal)));
  const drag = sliding.mul(tangentialDamping);
  const holding = shear.mul(tangentialStiffness).add(drag);
  const [needed, limit] = [holding.length(), friction * Math.abs(pressure)];
  const slips = needed > limit;
  // A spring that has never been stretched holds nothing once it slips.
  const loaded = stretched.abs().sum() > 0;
  const held = holding.mul(slips ? (loaded ? limit / needed : 0) : 1);
  return {
    pressure,
    traction: ZERO.sub(held),
    shear: slips && loaded ? held.sub(drag).mul(1 / tangentialStiffness) : shear,
  };
}
