/** A *vertex* runs once for each tile, on that tile's memory. A *multi-vertex* runs several *workers* there at once. */

import * as v from 'valibot';
import type { Access, Parameters } from '../../data/access.ts';
import { check, wholeFrom } from '../../data/options.ts';
import { isSchema, type Schema } from '../../data/schema.ts';
import { definitionOf } from '../../program/kernel.ts';
import type { KernelDefinition } from '../../program/launch.ts';
import type { Program } from '../../program/program.ts';
import { cLayoutOf } from '../bytes/c-layout.ts';
import { dispatch } from './dispatch.ts';
import { type FieldBuffers, isFields, type VertexArguments, type VertexHostArguments } from './parameters.ts';
import { boundFor, elementName, type Placement, packedSchemaOf, place, type VertexDefinition } from './placement.ts';
import type { Tiles } from './tiles.ts';

/** The program that runs a vertex once. It can be part of a compute set. */
export type PlacedVertex<P extends Parameters = Parameters> = Program & {
  readonly fields: FieldBuffers<P>;
  /** Frees the fields and the lists that `over` put on the device. */
  dispose(): void;
};

export interface Vertex<P extends Parameters = Parameters> {
  readonly parameters: P;
  over(tiles: Tiles | number, args: VertexHostArguments<P>): PlacedVertex<P>;
}

export interface MultiVertex<P extends Parameters = Parameters> {
  readonly parameters: P;
  /** By default there are 6 workers on each tile, as on an IPU. */
  over(tiles: Tiles | number, args: VertexHostArguments<P>, options?: { readonly workers?: number }): PlacedVertex<P>;
}

/** Which of a multi-vertex's workers is running: `worker` counts from 0 up to `workers`. */
export interface Worker {
  readonly tile: number;
  readonly worker: number;
  readonly workers: number;
}

const Options = v.strictObject({ workers: v.optional(wholeFrom(1), 6) });

/** What each placed vertex stands for. */
export const placements = new WeakMap<object, Placement>();

/**
 * A function that runs once for each tile, on all threads. Its `forLanes` loops use the lanes. If it returns `false`,
 * the run stops.
 *
 * @example
 * const clear = vertex({ values: local(real) }, (tile, { values }) => {
 *   'use kernel';
 *   forLanes(values.length, (k) => { values[k] = 0; });
 * });
 */
export function vertex<const P extends Parameters>(
  parameters: P,
  body: (tile: number, args: VertexArguments<P>) => unknown,
): Vertex<P> {
  const definition = define(vertex, false, parameters, body);
  return { parameters, over: (tiles, args) => programOf(place(definition, tiles, args, 1)) };
}

/**
 * A function that runs once for each worker on each tile, on all threads. A tile's workers share its memory.
 *
 * @example
 * const tally = multiVertex({ keys: localInput(i32), bins: shared(u32) }, ({ worker, workers }, { keys, bins }) => {
 *   'use kernel';
 *   for (let k = worker; k < keys.length; k += workers) bins[keys[k]] += 1;
 * });
 */
export function multiVertex<const P extends Parameters>(
  parameters: P,
  body: (worker: Worker, args: VertexArguments<P, true>) => unknown,
): MultiVertex<P> {
  const definition = define(multiVertex, true, parameters, body);
  return {
    parameters,
    over: (tiles, args, options = {}) =>
      programOf(place(definition, tiles, args, check(Options, options, 'over').workers)),
  };
}

function define(
  maker: (...args: never) => unknown,
  multi: boolean,
  parameters: Parameters,
  body: KernelDefinition['body'],
): VertexDefinition {
  const bind = ([name, parameter]: [string, Access | Schema]): [string, unknown] => {
    if (!isSchema(parameter) && parameter?.kind !== 'access') return [name, parameter];
    requireSuitable(name, parameter, multi);
    return [name, boundFor(parameter, multi)];
  };
  const bound =
    typeof parameters === 'object' && parameters
      ? Object.fromEntries(Object.entries(parameters).map(bind))
      : parameters;
  const name = multi ? 'multiVertex' : 'vertex';
  return {
    multi,
    parameters: { ...parameters },
    kernel: definitionOf('vertex', bound as Parameters, body, maker, name),
  };
}

function requireSuitable(name: string, parameter: Access | Schema, multi: boolean): void {
  const packed = packedSchemaOf(parameter);
  if (packed) cLayoutOf(packed, 'mixed');
  if (parameter.kind !== 'access') return;
  const { mode, tiled } = parameter;
  if (packed && !tiled && mode !== 'local') {
    throw new TypeError(
      `'${name}' is declared as ${mode}(${elementName(packed)}), but raw bytes and lists lie in a tile's own memory: use local, localInput, shared or fields`,
    );
  }
  if (multi && mode === 'local' && !isFields(parameter)) {
    throw new TypeError(
      `'${name}' is declared as local(...), but a multi-vertex's workers have it at the same time: use shared(...) or localInput(...)`,
    );
  }
}

function programOf<P extends Parameters>(placement: Placement): PlacedVertex<P> {
  const dispose = (): void => {
    for (const buffer of placement.made) buffer.dispose();
  };
  const program = { ...dispatch([placement]), fields: placement.fields as never, dispose };
  placements.set(program, placement);
  return program;
}
