/** A crystal that fills a periodic box. */

import * as v from 'valibot';
import { input, output } from '../data/access.ts';
import { f64, i32 } from '../data/schema.ts';
import { vec3 } from '../data/vector.ts';
import type { Device } from '../devices/device.ts';
import type { Frame } from '../formats/frame.ts';
import { kernel } from '../program/kernel.ts';
import { WideVector } from '../tiles/space.ts';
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

const place = kernel(
  { positions: output(WideVector), basis: input(WideVector), nx: i32, ny: i32, spacing: f64 },
  (i, { positions, basis, nx, ny, spacing }) => {
    'use kernel';
    const cell = Math.floor(i / basis.length);
    const row = Math.floor(cell / nx);
    positions[i] = basis[i % basis.length].add(WideVector(cell % nx, row % ny, Math.floor(row / ny))).mul(spacing);
  },
);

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
    async load(device: Device): Promise<Frame> {
      const [positions, basis] = [device.buffer(WideVector, count), device.buffer(WideVector, BASES[kind])];
      await device.run(place.over(count, { positions, basis, nx, ny, spacing }));
      const position = await positions.read(new Float64Array(3 * count));
      positions.dispose();
      basis.dispose();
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
