/**
 * A *feed* is all that a view knows of what it shows: it pulls *snapshots* and sends *commands*. The other end is a
 * player, in the same page or across a WebSocket. Nothing is sent unasked, so snapshots never queue up.
 *
 * A snapshot's lengths are in *view coordinates*, in which the first frame is centred and about 1 across. An f32 then
 * serves for metres as well as for ångströms, and for a box that lies far from the origin.
 */

import * as v from 'valibot';
import type { Triple } from '../formats/frame.ts';
import { finite, positive, wholeFrom } from '../particles/options.ts';

export interface Feed {
  /** Waits until there is something new. The last snapshot's `particles` and `sizes` may be overwritten from this call on. */
  pull(): Promise<Snapshot>;
  send(command: Command): void;
  close(): Promise<void>;
}

export const CommandSchema = v.variant('type', [
  v.strictObject({ type: v.picklist(['play', 'pause', 'step', 'restart']) }),
  v.strictObject({ type: v.literal('limit'), rate: v.nullable(positive) }),
  v.strictObject({ type: v.literal('color'), field: v.string() }),
  v.strictObject({ type: v.literal('borders'), shown: v.boolean() }),
  v.strictObject({ type: v.literal('set'), control: wholeFrom(0), value: v.union([finite, v.boolean()]) }),
  v.strictObject({
    type: v.literal('point'),
    at: v.nullable(v.strictTuple([finite, finite, finite])),
    pressed: v.boolean(),
  }),
]);

export type Command = v.InferOutput<typeof CommandSchema>;

/** Snapshots are padded to rows of this many particles, so that one goes into a texture as it is. */
export const ROW = 2048;

export interface Snapshot {
  readonly status: Status;
  /** x, y, z and the value to colour by, for each particle. */
  readonly particles: Float32Array;
  /** Where particles differ in size: each one's radius as a share of the picture's. */
  readonly sizes?: Float32Array;
  /** One for each of the picture's shapes, but only where it is new to this feed. */
  readonly surfaces: readonly (Surface | undefined)[];
}

/** A vertex has its position, its normal, and its position before any motion. */
export const VERTEX_WIDTH = 9;

/** A shape's triangles and lines. */
export interface Surface {
  readonly vertices: Float32Array;
  /** Three vertices for each. */
  readonly triangles: Uint32Array;
  /** Two vertices for each. */
  readonly lines: Uint32Array;
}

/** Plain data, which survives JSON. */
export interface Status {
  /** Only in a feed's first snapshot. */
  readonly setup?: Setup;
  /** There is none while the particles cannot be read. */
  readonly picture?: Picture;
  readonly running: boolean;
  /** The most steps, or frames, in a second. */
  readonly limit: number | null;
  /** The value of each of the setup's controls. */
  readonly values: readonly (number | boolean)[];
  /** Only where it is new to this feed. */
  readonly sample?: Sample;
  readonly error?: string;
}

export interface Setup {
  readonly title: string;
  /** What runs it, or what it is read from. */
  readonly detail: string;
  /** What `step` advances by. */
  readonly unit: 'step' | 'frame';
  readonly canRestart: boolean;
  readonly followsPointer: boolean;
  readonly controls: readonly Control[];
}

/** One number or boolean among the forces' parameters. */
export interface Control {
  /** The parameter that it is, or is a part of. */
  readonly parameter: string;
  /** Where it lies in that parameter, such as `[0][2]` or `.x`. */
  readonly part: string;
  /** A boolean has none. */
  readonly range?: Range;
}

export interface Range {
  readonly min: number;
  readonly max: number;
  readonly step?: number;
}

export interface Picture {
  readonly count: number;
  /** The step or the frame, from 0. */
  readonly index: number;
  /** How many times it has started again. */
  readonly take: number;
  /** Of the largest sphere. */
  readonly radius: number;
  /** Where each shape's surface has gone since it was made. */
  readonly shapes: readonly Placing[];
  /** Holds the particles, the box and the shapes, or is the view's `focus`. */
  readonly bounds: Bounds;
  /** Whether all the particles have one z. */
  readonly flat: boolean;
  readonly box?: { readonly origin: Triple<number>; readonly vectors: Triple<Triple<number>> };
  /** The tiles, where their borders are asked for. */
  readonly tiles?: readonly Bounds[];
  readonly fields: readonly string[];
  readonly coloring: Coloring;
}

/** A rigid motion, as the places that it takes the origin and the tips of the three unit vectors to. */
export type Placing = readonly [Triple<number>, Triple<number>, Triple<number>, Triple<number>];

export interface Bounds {
  readonly low: Triple<number>;
  readonly high: Triple<number>;
}

export type Coloring =
  | {
      readonly kind: 'scale';
      readonly field: string;
      readonly isMagnitude: boolean;
      readonly low: number;
      readonly high: number;
    }
  | {
      readonly kind: 'categories';
      readonly field: string;
      /** The first few that occur. A particle's value is its category's `color`. */
      readonly categories: readonly { readonly color: number; readonly name: string }[];
      readonly hasMore: boolean;
    };

/** The observables at one moment. */
export interface Sample {
  readonly index: number;
  readonly values: Readonly<Record<string, number | null>>;
}
