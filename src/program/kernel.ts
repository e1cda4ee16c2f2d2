/** The two kinds of kernel: an *element kernel* runs once for each index, and a *vertex* once for each tile. */

import { captureOf } from '../capture/captured.ts';
import { uncaptured } from '../compiler/diagnostic.ts';
import { type Access, isTiled, type KernelArguments, type Parameters } from '../data/access.ts';
import type { CollectionSchema } from '../data/collection.ts';
import { requireNoList } from '../data/layout.ts';
import { describe, isSchema } from '../data/schema.ts';
import { createLaunch, declarationOf, type HostArguments, type KernelDefinition, type Launch, type LaunchSize } from './launch.ts';
import { type Program, sequence } from './program.ts';

/** A number in a launch over a count, and `{ x, y }` or `{ x, y, z }` in a launch over a grid. */
export type Position = number & { readonly x: number; readonly y: number; readonly z: number };

export interface Kernel<P extends Parameters = Parameters, Size = LaunchSize> {
  readonly parameters: P;
  /** The program that runs this kernel once with these arguments. Values are copied now, and objects' fields at each run. */
  over(size: Size, args: HostArguments<P>): Program;
}

export type Vertex<P extends Parameters = Parameters> = Kernel<P, number>;

/**
 * A function that runs once for each index, on all lanes and threads.
 *
 * @example
 * const scale = kernel({ values: inOut(real), factor: real }, (i, { values, factor }) => {
 *   'use kernel';
 *   values[i] *= factor;
 * });
 * await device.run(scale.over(values.length, { values, factor: 2 }));
 */
export function kernel<const P extends Parameters>(
  parameters: P,
  body: (i: Position, args: KernelArguments<P>) => void,
): Kernel<P> {
  return define('element', parameters, body);
}

/**
 * A function that runs once for each tile, on all threads. Its `forLanes` loops use the lanes.
 *
 * @example
 * const clear = vertex({ values: local(real) }, (tile, { values }) => {
 *   'use kernel';
 *   forLanes(values.length, (k) => { values[k] = 0; });
 * });
 */
export function vertex<const P extends Parameters>(
  parameters: P,
  body: (tile: number, args: KernelArguments<P>) => void,
): Vertex<P> {
  return define('vertex', parameters, body);
}

function define<P extends Parameters>(
  launch: KernelDefinition['launch'],
  parameters: P,
  body: KernelDefinition['body'],
): Kernel<P> {
  const maker = launch === 'vertex' ? 'vertex' : 'kernel';
  if (typeof parameters !== 'object' || parameters === null || typeof body !== 'function') {
    throw new TypeError(`${maker}(...) takes an object of parameters, and then a function`);
  }
  for (const [name, parameter] of Object.entries(parameters)) requireParameter(launch, name, parameter);
  const capture = captureOf(body);
  if (!capture) throw uncaptured(body, launch === 'vertex' ? vertex : kernel, `the function given to ${maker}(...)`);
  const definition: KernelDefinition = { launch, parameters: { ...parameters }, capture, body };
  return {
    parameters,
    over(size, args) {
      if (launch === 'vertex' && typeof size !== 'number') throw new TypeError('a vertex runs over a number of tiles');
      return withSettling(createLaunch(definition, size, args));
    },
  };
}

/** A launch, and then what settles the collections that its workers have shared. */
function withSettling(launch: Launch): Program {
  const names = Object.keys(launch.kernel.parameters);
  const settling = launch.args.flatMap((argument, k) => {
    const [first] = argument.kind === 'buffer' && argument.mode === 'atomic' ? argument.store.layout.collections : [];
    const settle = (first?.schema as CollectionSchema | undefined)?.behaviour.settle;
    return settle ? [settle(launch.kernel as never, names[k], argument as never) as Program] : [];
  });
  return settling.length > 0 ? sequence(launch, ...settling) : launch;
}

function requireParameter(launch: KernelDefinition['launch'], name: string, parameter: unknown): void {
  if (isSchema(parameter)) return requireNoList(parameter, `the parameter '${name}'`);
  const { kind, mode } = (parameter ?? {}) as Partial<Access>;
  if (kind !== 'access' || !mode) {
    throw new TypeError(
      `the parameter '${name}' must be a schema such as real, or an access such as input(real), not ${describe(parameter)}`,
    );
  }
  if (launch === 'element' && isTiled(parameter as Access))
    throw new TypeError(`'${name}' is declared as ${declarationOf(parameter as Access)}(...), which only a vertex can use`);
  if (launch === 'vertex' && (mode === 'output' || mode === 'inOut')) {
    throw new TypeError(
      `'${name}' is declared as ${mode}(...), but a vertex owns a tile and not an element: use local(...)`,
    );
  }
}
