/** What gravity is checked against: every pair in f64, on the host. */
import type { Frame } from 'tilework/formats';

export function directSum({ count, fields }: Frame, G: number, softening = 0) {
  const { position, mass } = fields;
  const force = new Float64Array(3 * count);
  let energy = 0;
  for (let i = 0; i < count; i++) {
    for (let j = 0; j < i; j++) {
      const x = position[3 * j] - position[3 * i];
      const y = position[3 * j + 1] - position[3 * i + 1];
      const z = position[3 * j + 2] - position[3 * i + 2];
      const square = x * x + y * y + z * z + softening ** 2;
      if (square === 0) continue;
      const depth = (G * (mass?.[i] ?? 1) * (mass?.[j] ?? 1)) / Math.sqrt(square);
      const pull = depth / square;
      energy -= depth;
      force[3 * i] += pull * x;
      force[3 * i + 1] += pull * y;
      force[3 * i + 2] += pull * z;
      force[3 * j] -= pull * x;
      force[3 * j + 1] -= pull * y;
      force[3 * j + 2] -= pull * z;
    }
  }
  return { force, energy };
}

/** The root mean square of each body's error, as a share of its own force. */
export function rmsError(actual: ArrayLike<number>, expected: ArrayLike<number>): number {
  const count = expected.length / 3;
  let sum = 0;
  for (let k = 0; k < 3 * count; k += 3) {
    const miss = Math.hypot(...[k, k + 1, k + 2].map((at) => actual[at] - expected[at]));
    sum += (miss / Math.hypot(expected[k], expected[k + 1], expected[k + 2])) ** 2;
  }
  return Math.sqrt(sum / count);
}
