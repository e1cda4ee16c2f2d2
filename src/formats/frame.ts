/** A *frame* is the particles of a system at one moment, as a file holds them or as a user makes them. */

export type Triple<T> = readonly [T, T, T];

export interface Box {
  readonly origin: Triple<number>;
  /** The three edges, each an `[x, y, z]` row. */
  readonly vectors: Triple<Triple<number>>;
  readonly periodic: Triple<boolean>;
}

/** Flat arrays with one entry for each particle, or three (x, y, z) for a vector. */
export interface FrameFields {
  /** Cartesian, and not wrapped into the box. */
  readonly position: ArrayLike<number>;
  readonly id?: ArrayLike<number>;
  readonly type?: ArrayLike<number>;
  readonly mass?: ArrayLike<number>;
  readonly velocity?: ArrayLike<number>;
  readonly radius?: ArrayLike<number>;
  readonly angularVelocity?: ArrayLike<number>;
  readonly [name: string]: ArrayLike<number> | undefined;
}

/** The pair coefficients that a file carries. */
export interface PairCoefficients {
  /** The style that the file names, without an accelerator's suffix: `lj/cut` for `lj/cut/omp`. */
  readonly style?: string;
  /** The numbers given for each pair of types. A row for one type names it twice. */
  readonly rows: readonly { readonly types: readonly [number, number]; readonly values: readonly number[] }[];
}

export interface Frame {
  readonly count: number;
  /** With no box, space is open. */
  readonly box?: Box;
  readonly fields: FrameFields;
  /** How many types the file declares, used or not. */
  readonly typeCount?: number;
  /** The unit system that the file names, such as `lj` or `real`. */
  readonly units?: string;
  readonly pairCoefficients?: PairCoefficients;
}

/** The fields that a reader gives, in the file's row order. */
export interface LoadedFields extends FrameFields {
  readonly id: Int32Array;
  readonly type: Int32Array;
  readonly position: Float64Array;
  readonly mass?: Float64Array;
  readonly velocity?: Float64Array;
  readonly radius?: Float64Array;
  readonly angularVelocity?: Float64Array;
  /** How many times each particle has crossed the box along each edge. It is not added to `position`. */
  readonly image?: Int32Array;
}

/** A frame that a reader gives. */
export interface LoadedFrame extends Frame {
  readonly fields: LoadedFields;
  /** The names that an XYZ file gives types 1, 2 and so on. */
  readonly species?: readonly string[];
  /** The numbers on an XYZ frame's comment line, such as `{ step, time }`. */
  readonly info?: Readonly<Record<string, number>>;
}
