/** What the tests of grains share. */
import { random, vec3 } from 'tilework';
import type { Frame, Triple } from 'tilework/formats';
import { Plane } from 'tilework/geometry';
import { type Force, uniformGravity, wall } from 'tilework/particles';
import { boxOf } from '../samples.ts';

export const floorOf = (contact: Force, height = 0) =>
  wall({ shape: new Plane({ origin: vec3(0, 0, height), normal: vec3(0, 0, 1) }), contact });

export const tilted = (degrees: number, strength = 1) => {
  const angle = (degrees * Math.PI) / 180;
  return uniformGravity({ acceleration: vec3(Math.sin(angle), 0, -Math.cos(angle)).mul(strength) });
};

export interface Ball {
  position: number[];
  velocity?: number[];
  angularVelocity?: number[];
  radius?: number;
  mass?: number;
}

export function frameOf(balls: Ball[], box?: Frame['box']): Frame {
  const flat = (name: keyof Ball, otherwise: number[]) => balls.flatMap((ball) => ball[name] ?? otherwise);
  const fields = {
    position: flat('position', []),
    velocity: flat('velocity', [0, 0, 0]),
    angularVelocity: flat('angularVelocity', [0, 0, 0]),
    radius: flat('radius', [0.5]),
    mass: flat('mass', [1]),
  };
  return { count: balls.length, box, fields };
}

/** A crowded bed of mixed sizes on the floor z = 0, shearing fast enough to change its neighbours every few steps. */
export function shearedBed([nx, ny, nz]: Triple<number>): Frame {
  const balls = Array.from({ length: nx * ny * nz }, (_, k) => {
    const noise = (draw: number, size: number) => size * (2 * random(7, k, draw) - 1);
    // The ids have nothing to do with the places.
    const site = (k * 7919) % (nx * ny * nz);
    const [x, y, z] = [site % nx, Math.floor(site / nx) % ny, Math.floor(site / (nx * ny))];
    const radius = 0.5 + noise(0, 0.04);
    return {
      position: [x + 0.5 + noise(1, 0.03), y + 0.5 + noise(2, 0.03), z + 0.49 + noise(3, 0.03)],
      velocity: [3 + 0.5 * z + noise(4, 1), 2 + noise(5, 1), noise(6, 1)],
      angularVelocity: [7, 8, 9].map((draw) => noise(draw, 2)),
      radius,
      mass: 8 * radius ** 3,
    };
  });
  return frameOf(balls, boxOf([nx, ny, 2 * nz], [0, 0, 0], [true, true, false]));
}
