/** A crystal that fills a periodic box. */

import * as v from 'valibot';
import { vec3 } from '../data/vector.ts';
import type { Frame } from '../formats/frame.ts';
import { check, positive, wholeFrom } from './options.ts';
import type { ParticleSource } from './scene.ts';

export interface LatticeOptions {
  /** Simple, body-centred or face-centred cubic. */
  readonly kind: 'sc' | 'bcc' | 'fcc';
  /** The cubic cells along every axis, or along each. */
  readonly cells: number | readonly [number, number, number];
  /** Particles in a unit of volume. Give this or `spacing`. */
  readonly density?: number;
  /** The edge of a cell. */
  readonly spacing?: number;
  /** In `lj` units the default is 1. */
  readonly mass?: number;
}

const BASES = {
  sc: [vec3(0, 0, 0)],
  bcc: [vec3(0, 0, 0), vec3(0.5, 0.5, 0.5)],
  fcc: [vec3(0, 0, 0), vec3(0.5, 0.5, 0), vec3(0.5, 0, 0.5), vec3(0, 0.5, 0.5)],
};

const Options = v.strictObject({
  kind: v.picklist(['sc', 'bcc', 'fcc']),
  cells: v.union(
    [wholeFrom(1), v.strictTuple([wholeFrom(1), wholeFrom(1), wholeFrom(1)])],
    'must be a whole number from 1, or three',
  ),
  density: v.optional(positive),
  spacing: v.optional(positive),
  mass: v.optional(positive),
});

/**
 * @example
 * lattice({ kind: 'fcc', cells: 20, density: 0.8442 }); // 32,000 particles
 */
export function lattice(options: LatticeOptions): ParticleSource {
  const { kind, cells, density, spacing: given, mass } = check(Options, options, 'lattice');
  if ((density === undefined) === (given === undefined)) throw new TypeError('lattice: give either density or spacing');
  const spacing = given ?? Math.cbrt(BASES[kind].length / (density as number));
  const [nx, ny, nz] = typeof cells === 'number' ? [cells, cells, cells] : cells;
  const count = nx * ny * nz * BASES[kind].length;
  return {
    async load(): Promise<Frame> {
      const position = new Float64Array(3 * count);
      for (let cell = 0, at = 0; cell < nx * ny * nz; cell++) {
        const row = Math.floor(cell / nx);
        for (const { x, y, z } of BASES[kind]) {
          position[at++] = (x + (cell % nx)) * spacing;
          position[at++] = (y + (row % ny)) * spacing;
          position[at++] = (z + Math.floor(row / ny)) * spacing;
        }
      }
      const vectors = [
        [nx * spacing, 0, 0],
        [0, ny * spacing, 0],
        [0, 0, nz * spacing],
      ] as const;
      return {
        count,
        box: { origin: [0, 0, 0], vectors, periodic: [true, true, true] },
        fields: { position, mass: mass === undefined ? undefined : new Float64Array(count).fill(mass) },
      };
    },
  };
}
