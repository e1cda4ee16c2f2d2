/**
 * Counter-based random numbers. Each is a pure function of three 32-bit integers: a `seed`, the index `i` of whatever
 * is drawing (an invocation, a particle's id), and `draw`, which tells apart the numbers that one `i` needs.
 * With no state, they do not depend on the order in which lanes and threads run.
 *
 * The generator is Threefry-2x32 with 20 rounds, from Salmon, Moraes, Dror and Shaw, "Parallel random numbers: as
 * easy as 1, 2, 3" (2011). Unlike Philox it needs no 64-bit product, which neither wasm SIMD nor WGSL does cheaply.
 */

import { sineIn } from './trigonometric.ts';

/** Uniform numbers have 24 bits, so that an f32 and an f64 hold the same one. */
const SPACING = 2 ** -24;

const KEY_PARITY = 0x1bd11bda;
const FIRST_ROTATIONS = Object.freeze([13, 15, 26, 6]);
const SECOND_ROTATIONS = Object.freeze([17, 29, 16, 24]);

/**
 * A uniform number in [0, 1), a multiple of 2^-24. It is the same on the host and on every device.
 *
 * @example
 * points[i] = vec3(random(seed, i, 0), random(seed, i, 1), random(seed, i, 2));
 */
export function random(seed: number, i: number, draw: number): number {
  'use kernel';
  return uniformFrom(randomBits(seed, i, draw));
}

/** 32 random bits, as an unsigned integer. They are the same on the host and on every device. */
export function randomBits(seed: number, i: number, draw: number): number {
  'use kernel';
  return threefry(seed, 0, i, draw)[0];
}

/** A normal number of mean 0 and variance 1, by Box and Muller's method. Devices agree on it to their rounding. */
export function randomNormal(seed: number, i: number, draw: number): number {
  'use kernel';
  const [first, second] = threefry(seed, 0, i, draw);
  const radius = Math.sqrt(-2 * Math.log(1 - uniformFrom(first)));
  // The angle is drawn as a quadrant and a rest, so it needs no reduction.
  return radius * sineIn(second & 3, (uniformFrom(second) - 0.5) * (Math.PI / 2));
}

/** Enciphers a counter of two words with a key of two words. */
export function threefry(key0: number, key1: number, counter0: number, counter1: number): [number, number] {
  'use kernel';
  const keys = [key0 | 0, key1 | 0, key0 ^ key1 ^ KEY_PARITY];
  let a = ((counter0 | 0) + keys[0]) | 0;
  let b = ((counter1 | 0) + keys[1]) | 0;
  for (const group of [1, 2, 3, 4, 5]) {
    for (const rotation of group % 2 === 1 ? FIRST_ROTATIONS : SECOND_ROTATIONS) {
      a = (a + b) | 0;
      b = ((b << rotation) | (b >>> (32 - rotation))) ^ a;
    }
    a = (a + keys[group % 3]) | 0;
    b = (b + keys[(group + 1) % 3] + group) | 0;
  }
  return [a >>> 0, b >>> 0];
}

function uniformFrom(bits: number): number {
  'use kernel';
  // A signed integer becomes a float in one instruction.
  return ((bits >>> 8) | 0) * SPACING;
}
