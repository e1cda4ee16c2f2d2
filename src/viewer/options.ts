/** The options of a view. A page gives them to `mountView`, and a scene file exports them as `view`. */

import * as v from 'valibot';
import { implementationOf } from '../data/objects.ts';
import { check, finite, point, positive } from '../data/options.ts';
import type { Vec3, Vec3Like } from '../data/vector.ts';
import type { ImplicitFunction } from '../geometry/implicit-function.ts';
import type { Range } from './feed.ts';

export interface Pointer {
  /** In the scene's coordinates: in the plane of a flat system, and else in the plane that the camera orbits in. */
  readonly position: Vec3;
  /** Whether the main button is down, or a finger. */
  readonly pressed: boolean;
}

/** A box with its sides along the axes. */
export interface Extent {
  readonly min: Vec3Like;
  readonly max: Vec3Like;
}

export interface ViewOptions {
  readonly title?: string;
  /** A field, or `tile`. The default is `type` where there are several, and else `velocity`. */
  readonly colorBy?: string;
  /**
   * Of the spheres, in the scene's units. The default is each particle's field `radius`, or if there is none, a little
   * under half the way to a nearest neighbour.
   */
  readonly radius?: number;
  /** The default is the shapes of the simulation's walls. */
  readonly shapes?: readonly ImplicitFunction[];
  /** Shapes are drawn within this. The default is the box, or with none, what holds the particles and the shapes near them. */
  readonly region?: Extent;
  /** The camera frames this, and so does not back away from particles that escape. The default is all that is drawn. */
  readonly focus?: Extent;
  readonly tileBorders?: boolean;
  readonly paused?: boolean;
  /** The most steps in a second. The default is no limit. */
  readonly stepsPerSecond?: number;
  /** By a parameter's name: the range of its sliders, or `false` for none. */
  readonly sliders?: Readonly<Record<string, Range | false>>;
  /** Called between steps when the pointer has changed, and with nothing when it has left. */
  readonly onPointer?: (pointer: Pointer | undefined) => void;
}

const RangeOptions = v.pipe(
  v.strictObject({ min: finite, max: finite, step: v.optional(positive) }),
  v.check(({ min, max }) => min < max, 'must have a min below its max'),
);

const Region = v.pipe(
  v.strictObject({ min: point, max: point }),
  v.check(({ min, max }) => min.x < max.x && min.y < max.y && min.z < max.z, 'must have a min below its max'),
);

// By name, since the interface itself would bring the geometry to pages that have no shapes.
const Shape = v.custom((given) => implementationOf(given)?.interface.name === 'ImplicitFunction', 'must be a shape');

const Options = v.strictObject({
  title: v.optional(v.string()),
  colorBy: v.optional(v.string()),
  radius: v.optional(positive),
  shapes: v.optional(v.array(Shape)),
  region: v.optional(Region),
  focus: v.optional(Region),
  tileBorders: v.optional(v.boolean()),
  paused: v.optional(v.boolean()),
  stepsPerSecond: v.optional(positive),
  sliders: v.optional(
    v.record(
      v.string(),
      v.lazy((given) => (given === false ? v.literal(false) : RangeOptions)),
    ),
  ),
  onPointer: v.optional(v.function('must be a function')),
});

/** `what` names where the options came from. */
export function viewOptions(options: unknown, what: string): ViewOptions {
  return check(Options, options, what) as ViewOptions;
}
