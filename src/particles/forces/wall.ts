/** A *wall* keeps particles outside a shape, by running a pair law between each particle and each face near it. */

import * as v from 'valibot';
import { implementationOf } from '../../data/objects.ts';
import { real } from '../../data/schema.ts';
import { NEAREST } from '../../geometry/face.ts';
import { ImplicitFunction, type Shape } from '../../geometry/implicit-function.ts';
import { checkAgain } from '../../geometry/shapes/checks.ts';
import { forEachFace } from '../../geometry/touch.ts';
import { ZERO } from '../../tiles/space.ts';
import { check, has } from '../options.ts';
import { type Grain, wallContactOf } from './contact.ts';
import type { BoundForce, BoundPairForce, BoundWall, Force, PairResult } from './force.ts';
import { type Interaction, refuseNaN, type WallEffect, type WallVisit } from './interaction.ts';
import type { Fold } from './pair-effect.ts';

export interface WallOptions {
  /** Particles stay where its `value` is positive. A change to one of its fields holds from the next step. */
  readonly shape: ImplicitFunction;
  /** `hooke(...)`, `hertz(...)` or any other pair force. It may be one of the scene's `forces` too. */
  readonly contact: Force;
}

export interface Wall extends WallOptions {
  /** @internal */
  bindTo(contact: BoundForce): BoundWall;
}

export const shape = v.custom<Shape>(
  (value) => implementationOf(value)?.interface === ImplicitFunction,
  'must be a shape, such as new Plane(...)',
);

const Options = v.strictObject({
  shape,
  contact: v.custom((value) => has(value, 'bind'), 'must be a pair force, such as hooke(...)'),
});

/**
 * @example
 * wall({ shape: new Plane({ origin: vec3(0, 0, 0), normal: vec3(0, 0, 1) }), contact });
 */
export function wall(options: WallOptions): Wall {
  const { shape, contact } = check(Options, options, 'wall') as WallOptions;
  requireSound(shape);
  const bindTo = (law: BoundForce): BoundWall => {
    if (law.kind !== 'pair') throw new TypeError('wall: contact must be a pair force, such as hooke(...)');
    return {
      contact: law,
      Shape: ImplicitFunction,
      shape: () => {
        requireSound(shape);
        return shape;
      },
      nears: nearing(law),
      touching: (index, key) => touching(law, index, key),
    };
  };
  return Object.freeze({ shape, contact, bindTo });
}

type Values = { readonly shape: Shape; readonly range: number; readonly law: unknown };

function nearing({ gap }: BoundPairForce): Interaction['nears'] {
  const touches = gap !== undefined;
  return ({ point, radius, time }, { shape, range }: Values, total, add) => {
    'use kernel';
    // The margin is for rounding.
    const reach = 1.001 * ((touches ? radius : 0) + range);
    return add(total, shape.face(NEAREST, point, time, false, reach).distance < reach);
  };
}

/** A shape that an assignment has spoilt has no surface, so grains would pass through it unnoticed. */
function requireSound(whole: ImplicitFunction): void {
  const { valueAt, face } = ImplicitFunction.methods;
  const parts = new Set([ImplicitFunction.of(whole)]);
  for (const part of parts) {
    const { name } = part.constructor;
    // The default `face` takes no account of time, so such a wall would be drawn moving and would act as if at rest.
    if (part.valueAt !== valueAt.default && part.face === face.default) {
      throw new TypeError(
        `wall: ${name} has a valueAt of its own, but a wall meets grains through \`face\`. Write that too, or put a shape at rest in a Moving`,
      );
    }
    for (const key of Object.keys(implementationOf(part)?.fields.fields ?? {}))
      refuseNaN(
        Reflect.get(part, key),
        `wall: ${name}.${key}`,
        (held) => v.is(shape, held) && parts.add(ImplicitFunction.of(held as never)),
      );
    checkAgain(part);
  }
}

/** The effects of the wall with this index, whose law has this key in a history. */
function touching({ law, gap, State }: BoundPairForce, wall: number, key: string): Fold<WallVisit, WallEffect> {
  const [touches, remembers] = [gap !== undefined, State !== undefined];
  return (
    { particle, point, radius, remainder, radiusRest = 0, time, elapsed, recall },
    { shape, range, law: values }: Values,
    total,
    add,
  ) => {
    'use kernel';
    const self = particle as Grain;
    const size = touches ? radius : 0;
    let sum = total;
    forEachFace(shape, point, size + range + remainder.abs().sum() + Math.abs(radiusRest), time, (face, found) => {
      const overlap = real(size - found.distance) + ((touches ? radiusRest : 0) - found.normal.dot(remainder));
      if (!(overlap > -range)) return;
      const [normal, velocity] = [found.normal.map(real), found.velocity.map(real)];
      const other = { ...self, id: -1, mass: Infinity, radius: 0, velocity, angularVelocity: ZERO };
      const history = recall(wall, face);
      const contact = {
        ...(touches ? wallContactOf(normal, real(overlap), self, velocity) : {}),
        ...(remembers ? { state: history[key], elapsed } : {}),
      };
      const result: PairResult & { state?: object } = law(
        normal.mul(real(found.distance)),
        self,
        other,
        values,
        contact,
      );
      const { force, torque = ZERO, energy = 0 } = result;
      if (remembers) history[key] = result.state as object;
      sum = add(sum, { force, torque, energy, wall, face, history });
    });
    return sum;
  };
}
