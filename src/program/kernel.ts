/** The two kinds of kernel: an *element kernel* runs once for each index, and a *vertex* once for each tile. */

import { captureOf } from '../capture/captured.ts';
import { uncaptured } from '../compiler/diagnostic.ts';
import { type Access, isTiled, type KernelArguments, type Parameters } from '../data/access.ts';
import type { CollectionSchema } from '../data/collection.ts';
import { requireNoList } from '../data/layout.ts';
import { describe, isSchema } from '../data/schema.ts';
import {
  createLaunch,
  declarationOf,
  type HostArguments,
  type KernelDefinition,
  type Launch,
  type LaunchSize,
} from './launch.ts';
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
 * A function that runs once for each tile, on all threads. Its `forLanes` loops use the lanes. The vertex of
 * `tilework/tiles` adds fields, workers and placement to this one.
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
  const definition = definitionOf(launch, parameters, body);
  return {
    parameters,
    over(size, args) {
      if (launch === 'vertex' && typeof size !== 'number') throw new TypeError('a vertex runs over a number of tiles');
      const main = createLaunch(definition, size, args);
      const settling = settlingOf(main);
      return settling.length > 0 ? sequence(main, ...settling) : main;
    },
  };
}

/** `caller` is the function that the user called, and `maker` its name. */
export function definitionOf(
  launch: KernelDefinition['launch'],
  parameters: Parameters,
  body: KernelDefinition['body'],
  caller: (...args: never) => unknown = launch === 'vertex' ? vertex : kernel,
  maker = launch === 'vertex' ? 'vertex' : 'kernel',
): KernelDefinition {
  if (typeof parameters !== 'object' || parameters === null || typeof body !== 'function') {
    throw new TypeError(`${maker}(...) takes an object of parameters, and then a function`);
  }
  for (const [name, parameter] of Object.entries(parameters)) requireParameter(launch, name, parameter);
  const capture = captureOf(body);
  if (!capture) throw uncaptured(body, caller, `the function given to ${maker}(...)`);
  return { launch, parameters: { ...parameters }, capture, body };
}

/** What settles the collections that a launch's workers have shared. */
export function settlingOf(launch: Launch): Program[] {
  const names = Object.keys(launch.kernel.parameters);
  return launch.args.flatMap((argument, k) => {
    const [first] = argument.kind === 'buffer' && argument.mode === 'atomic' ? argument.store.layout.collections : [];
    const settle = (first?.schema as CollectionSchema | undefined)?.behaviour.settle;
    return settle ? [settle(launch.kernel as never, names[k], argument as never) as Program] : [];
  });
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
    throw new TypeError(
      `'${name}' is declared as ${declarationOf(parameter as Access)}(...), which only a vertex can use`,
    );
  if (launch === 'vertex' && (mode === 'output' || mode === 'inOut')) {
    throw new TypeError(
      `'${name}' is declared as ${mode}(...), but a vertex owns a tile and not an element: use local(...)`,
    );
  }
}
