/** Shapes that are another shape, turned and shifted. A *rotation* is a vector: its axis times its angle in radians. */

import { type Mat3, mat3 } from '../../data/matrix.ts';
import { type Fields, real } from '../../data/schema.ts';
import { type Vec3, vec3 } from '../../data/vector.ts';
import { sineAndCosineOfTurns, turnsIn } from '../../math/trigonometric.ts';
import { type Wide, wideProduct } from '../../math/wide.ts';
import type { Face, Separation } from '../face.ts';
import { ImplicitFunction, type Shape, type ShapeClass } from '../implicit-function.ts';
import { composite, type Given } from './bases.ts';
import { demand, keepChecking, requireFinite, requireLength } from './checks.ts';

/** Where a shape is at one moment, and how it moves: it is turned about `pivot`, which then goes to `center`. */
export interface Pose {
  readonly turn: Mat3;
  readonly pivot: Vec3;
  readonly center: Vec3;
  readonly velocity: Vec3;
  readonly angularVelocity: Vec3;
}

export interface Rigid extends Shape {
  poseAt(time: number): Pose;
}

const held = { shape: ImplicitFunction };
const placing = { translation: vec3, rotation: vec3, pivot: vec3 };
const motion = { velocity: vec3, angularVelocity: vec3, pivot: vec3, amplitude: vec3, swing: vec3, frequency: real };
const ZERO = vec3(0, 0, 0);

/** Each of the `optional` fields is zero unless it is given. */
function rigid<const F extends Fields>(optional: F): ShapeClass<typeof held & F, Rigid> {
  abstract class Base extends composite({ ...held, ...optional } as typeof held) {
    constructor(given: Given<typeof held>) {
      const fields: Record<string, unknown> = { ...given };
      for (const [name, schema] of Object.entries(optional)) fields[name] ??= schema === vec3 ? ZERO : 0;
      super(fields as typeof given);
      keepChecking(this, () => {
        for (const [name, schema] of Object.entries(optional))
          if (schema === vec3) requireFinite(this, { [name]: Reflect.get(this, name) as Vec3 });
      });
    }

    abstract poseAt(time: number): Pose;

    override valueAt(point: Vec3, time: number): number {
      'use kernel';
      return this.shape.valueAt(localTo(this.poseAt(time), point), time);
    }

    override gradientAt(point: Vec3, time: number): Vec3 {
      'use kernel';
      const pose = this.poseAt(time);
      return pose.turn.mul(this.shape.gradientAt(localTo(pose, point), time));
    }

    override separation(point: Vec3): Separation {
      'use kernel';
      const pose = this.poseAt(0);
      const local = localTo(pose, point);
      return { distance: this.shape.distance(local), normal: pose.turn.mul(this.shape.normal(local)) };
    }

    override faceCount(fromInside: boolean): number {
      'use kernel';
      return this.shape.faceCount(fromInside);
    }

    override face(key: number, point: Vec3, time: number, fromInside: boolean, reach: number): Face {
      'use kernel';
      const pose = this.poseAt(time);
      const face = this.shape.face(key, localTo(pose, point), time, fromInside, reach);
      const normal = pose.turn.mul(face.normal);
      const arm = point.sub(normal.mul(face.distance)).sub(pose.center);
      const velocity = pose.velocity.add(pose.angularVelocity.cross(arm)).add(pose.turn.mul(face.velocity));
      return { distance: face.distance, normal, velocity };
    }
  }
  return Base as unknown as ShapeClass<typeof held & F, Rigid>;
}

/** `shape`, turned by `rotation` about `pivot`, and then shifted by `translation`. */
export class Transformed extends rigid(placing) {
  constructor(fields: Given<typeof held> & Partial<Given<typeof placing>>) {
    super(fields as Required<typeof fields>);
  }

  override poseAt(_time: number): Pose {
    'use kernel';
    const { translation, rotation, pivot } = this;
    const turn = turnAbout(rotation, turnsIn(rotation.length())[0]);
    return { turn, pivot, center: pivot.add(translation), velocity: ZERO, angularVelocity: ZERO };
  }
}

/**
 * `shape` in motion from where it is at time 0. It spins at `angularVelocity` about `pivot`, which travels at `velocity`.
 * On top of that it is turned by `swing` and shifted by `amplitude`, each times sin(2π `frequency` t).
 */
export class Moving extends rigid(motion) {
  constructor(fields: Given<typeof held> & Partial<Given<typeof motion>>) {
    super(fields as Required<typeof fields>);
    keepChecking(this, () => {
      requireLength(this, 'frequency', this.frequency);
      const oscillates = this.amplitude.length() + this.swing.length() > 0;
      demand(this, this.frequency > 0 || !oscillates, 'an amplitude or a swing needs a frequency');
    });
  }

  override poseAt(time: number): Pose {
    'use kernel';
    const { pivot, amplitude, swing, frequency } = this;
    let { velocity, angularVelocity } = this;
    const moment = [real(time), real(time - real(time))] as const;
    // Whole turns are dropped from a wide product, so that an angle is as fine after any number of them.
    const turnsAt = (rate: Wide): number => {
      const [high, low] = wideProduct(moment, rate);
      return high - Math.round(high) + low;
    };
    let center = pivot.add(velocity.mul(moment[0]));
    let turn = turnAbout(angularVelocity, turnsAt(turnsIn(angularVelocity.length())));
    if (frequency > 0) {
      const [part, cosine] = sineAndCosineOfTurns(turnsAt([frequency, 0]));
      const rate = 2 * Math.PI * frequency * cosine;
      const sway = turnAbout(swing, turnsIn(swing.length() * part)[0]);
      center = center.add(amplitude.mul(part));
      turn = sway.mul(turn);
      velocity = velocity.add(amplitude.mul(rate));
      angularVelocity = sway.mul(angularVelocity).add(swing.mul(rate));
    }
    return { turn, pivot, center, velocity, angularVelocity };
  }
}

/** Rodrigues' formula. */
function turnAbout(axis: Vec3, turns: number): Mat3 {
  'use kernel';
  const unit = axis.normalize();
  const [sine, cosine] = sineAndCosineOfTurns(turns);
  const row = (basis: Vec3, along: number): Vec3 =>
    basis
      .mul(cosine)
      .add(basis.cross(unit).mul(sine))
      .add(unit.mul(along * (1 - cosine)));
  return mat3(row(vec3(1, 0, 0), unit.x), row(vec3(0, 1, 0), unit.y), row(vec3(0, 0, 1), unit.z));
}

/** Where a point would be if the shape had not been moved. */
export function localTo({ turn, pivot, center }: Pose, point: Vec3): Vec3 {
  'use kernel';
  return turn.transpose().mul(point.sub(center)).add(pivot);
}
