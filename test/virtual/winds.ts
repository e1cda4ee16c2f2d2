/** An interface and some classes of it, whose methods also run on the host to give the expected values. */
import {
  type Device,
  defineInterface,
  type HostValue,
  input,
  kernel,
  list,
  method,
  output,
  random,
  real,
  struct,
  type Vec3,
  vec3,
} from 'tilework';
import { expect } from 'vitest';

export const Wind = defineInterface(
  {
    at: method([vec3], vec3),
    speed: method([vec3], real, {
      default(this: { at(p: Vec3): Vec3 }, p) {
        'use kernel';
        return this.at(p).length();
      },
    }),
  },
  { name: 'Wind' },
);

export class Steady extends Wind.implement({ velocity: vec3 }) {
  at(_p: Vec3): Vec3 {
    'use kernel';
    return this.velocity;
  }
}

export class Vortex extends Wind.implement({ center: vec3, strength: real }) {
  at(p: Vec3): Vec3 {
    'use kernel';
    return vec3(0, 0, this.strength).cross(p.sub(this.center));
  }
}

export class Scaled extends Wind.implement({ inner: Wind, factor: real }) {
  at(p: Vec3): Vec3 {
    'use kernel';
    return this.inner.at(p).mul(this.factor);
  }
}

export class Sum extends Wind.implement({ parts: list(Wind) }) {
  at(p: Vec3): Vec3 {
    'use kernel';
    let total = vec3(0, 0, 0);
    for (const part of this.parts) total = total.add(part.at(p));
    return total;
  }
}

export class Springs extends Wind.implement({ anchors: list(struct({ position: vec3, stiffness: real })) }) {
  at(p: Vec3): Vec3 {
    'use kernel';
    let total = vec3(0, 0, 0);
    for (let k = 0; k < this.anchors.length; k++)
      total = total.add(this.anchors[k].position.sub(p).mul(this.anchors[k].stiffness));
    return total;
  }
}

/** A new kernel each time, so that a test can count its compiles. */
export function createSample() {
  return kernel({ wind: Wind, points: input(vec3), winds: output(vec3) }, (i, { wind, points, winds }) => {
    'use kernel';
    winds[i] = wind.at(points[i]);
  });
}

export const sample = createSample();

/** A count that leaves some over after whole vectors. */
export const POINTS = Array.from({ length: 37 }, (_, k) => vec3(random(5, k, 0), random(5, k, 1), random(5, k, 2)));

/** A program that samples a wind at `POINTS`, and a function that runs it. */
export function samplerOf(device: Device, wind: HostValue<typeof Wind>, sampler = sample): () => Promise<Vec3[]> {
  const winds = device.buffer(vec3, POINTS.length);
  const program = sampler.over(POINTS.length, { wind, points: device.buffer(vec3, POINTS), winds });
  return async () => {
    await device.run(program);
    return winds.read();
  };
}

export function onHost(wind: { at(p: Vec3): Vec3 }): Vec3[] {
  return POINTS.map((p) => wind.at(p));
}

export function expectNear(found: readonly Vec3[], expected: readonly Vec3[]): void {
  expect(found).toHaveLength(expected.length);
  for (const [k, vector] of expected.entries())
    expect(found[k].sub(vector).length(), `element ${k}`).toBeLessThan(2e-6 * (1 + vector.length()));
}

export const steady = (x = 1) => new Steady({ velocity: vec3(x, 2, 3) });
export const vortex = (strength = 2) => new Vortex({ center: vec3(0.5, 0.25, 0), strength });
