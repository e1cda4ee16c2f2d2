/** The same acceleration for every particle. */

import * as v from 'valibot';
import { type Vec3Like, vec3 } from '../../data/vector.ts';
import { check, point } from '../options.ts';
import { externalForce } from './external-force.ts';
import type { Force, Population } from './force.ts';

const Options = v.strictObject({ acceleration: point });

/**
 * @example
 * uniformGravity({ acceleration: vec3(0, 0, -9.81) });
 */
export function uniformGravity(options: { readonly acceleration: Vec3Like }): Force<{ acceleration: Vec3Like }> {
  const parameters = Object.seal(check(Options, options, 'uniformGravity'));
  const bind = (population: Population): ReturnType<Force['bind']> => {
    const values = () => {
      const { x, y, z } = check(Options, parameters, 'uniformGravity').acceleration;
      return { field: vec3(x, y, z).mul(population.units.kinetic) };
    };
    const force = externalForce({ parameters: values() }, ({ position, mass }, { field }) => {
      'use kernel';
      return { force: field.mul(mass), energy: -mass * field.dot(position) };
    });
    return { ...force.bind(population), values };
  };
  return Object.freeze({ parameters, bind });
}
