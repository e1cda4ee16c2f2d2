/**
 * Placements run side by side as one launch over `[seats, tiles]`. Each worker of each placement has a *seat*, and a
 * *dispatcher* is the kernel that calls the vertex whose seat it is, if that was placed on the tile.
 */

import { type Capture, captureOf } from '../../capture/captured.ts';
import { KernelError, type Location, locationOf } from '../../compiler/diagnostic.ts';
import { defineBuiltin } from '../../compiler/syntax/builtins.ts';
import { Unreachable } from '../../compiler/syntax/context.ts';
import type { Scalar, Static } from '../../compiler/syntax/values.ts';
import { type Access, input } from '../../data/access.ts';
import { array, bool, i32, type Precision, type Schema } from '../../data/schema.ts';
import type { Device } from '../../devices/device.ts';
import { settlingOf } from '../../program/kernel.ts';
import { createLaunch, type KernelDefinition, type Launch } from '../../program/launch.ts';
import { type Program, sequence } from '../../program/program.ts';
import { unpacked } from '../bytes/reinterpret.ts';
import { isFields } from './parameters.ts';
import { type Placement, packedSchemaOf, type VertexDefinition } from './placement.ts';

/** The first seat of each placement, and then their number. */
const SEATS = '(seats)';
/** For each tile and placement, whether it is there. */
const PLACED = '(placed)';

type Parts = Readonly<Record<string | number, unknown>>;

export function dispatch(placements: readonly Placement[]): Program {
  const { length } = placements;
  const tiles = placements[0].launch.size[1];
  const device = placements.find((placement) => placement.device)?.device;
  const seats = [0];
  for (const [k, { launch }] of placements.entries()) seats.push(seats[k] + launch.size[0]);
  const partial = placements.some(({ chosen }) => chosen);
  const kernel = dispatcherFor(
    placements.map(({ vertex }) => vertex),
    partial,
    device?.precision ?? 'mixed',
  );
  const own = createLaunch({ ...kernel, parameters: ownParameters(length, partial) }, [seats[length], tiles], {
    [SEATS]: seats,
    [PLACED]: partial && (device as Device).buffer(bool, tableOf(placements, tiles)),
  });
  const launch: Launch = { ...own, kernel, args: [...placements.flatMap(({ launch }) => launch.args), ...own.args] };
  return sequence(launch, ...placements.flatMap(({ launch }) => settlingOf(launch)));
}

function ownParameters(length: number, partial: boolean): Record<string, Access | Schema> {
  return { [SEATS]: array(i32, length + 1), ...(partial && { [PLACED]: input(bool) }) };
}

function tableOf(placements: readonly Placement[], tiles: number): Uint8Array {
  const table = new Uint8Array(tiles * placements.length);
  for (const [k, { chosen }] of placements.entries())
    for (const tile of chosen ?? Array(tiles).keys()) table[tile * placements.length + k] = 1;
  return table;
}

/** The dispatchers of one list of vertices, and those of the longer lists that start with it. */
class Shelf {
  readonly kernels = new Map<string, KernelDefinition>();
  private readonly longer = new WeakMap<VertexDefinition, Shelf>();

  with(vertex: VertexDefinition): Shelf {
    const shelf = this.longer.get(vertex) ?? new Shelf();
    this.longer.set(vertex, shelf);
    return shelf;
  }
}

const dispatchers = new Shelf();

function dispatcherFor(
  vertices: readonly VertexDefinition[],
  partial: boolean,
  precision: Precision,
): KernelDefinition {
  const { kernels } = vertices.reduce((shelf, vertex) => shelf.with(vertex), dispatchers);
  const key = `${partial} ${precision}`;
  if (!kernels.has(key)) kernels.set(key, createDispatcher(vertices, partial, precision));
  return kernels.get(key) as KernelDefinition;
}

function createDispatcher(
  vertices: readonly VertexDefinition[],
  partial: boolean,
  precision: Precision,
): KernelDefinition {
  const parameters: Record<string, Access | Schema> = {};
  const members = Object.freeze(
    vertices.map(({ multi, kernel, parameters: declared }) => {
      const inputs = Object.entries(declared).map(([name, parameter]) => {
        // Errors show this key, so it is the name unless an earlier vertex has taken that.
        let key = name;
        for (let k = 2; Object.hasOwn(parameters, key); k++) key = `${name} (${k})`;
        parameters[key] = kernel.parameters[name];
        const packed = packedSchemaOf(parameter);
        const single = parameter.kind === 'access' ? isFields(parameter) : packed !== undefined;
        return Object.freeze({ name, key, packed, single });
      });
      const run = kernel.body as (position: unknown, args: object) => unknown;
      return Object.freeze({ multi, run, inputs: Object.freeze(inputs), location: locationOf(kernel.capture) });
    }),
  );
  const body = ({ x: seat, y: tile }: { x: number; y: number }, args: Parts): void => {
    'use kernel';
    members.forEach(({ multi, run, inputs, location }, k) => {
      const seats = args[SEATS] as number[];
      const [worker, workers] = [seat - seats[k], seats[k + 1] - seats[k]];
      if (members.length > 1 && (worker < 0 || worker >= workers)) return;
      if (partial && !(args[PLACED] as Parts)[(tile * members.length + k) | 0]) return;
      const own = inputs.reduce((earlier, { name, key, packed, single }) => {
        const whole = packed ? unpacked(args[key] as object, packed, precision) : args[key];
        return { ...earlier, [name]: single ? (whole as Parts)[0] : whole };
      }, {});
      if (run(multi ? { tile, worker, workers } : tile, own) === false)
        stop(location, tile, multi ? worker : undefined);
    });
  };
  return {
    launch: 'vertex',
    parameters: { ...parameters, ...ownParameters(members.length, partial) },
    capture: captureOf(body) as Capture,
    body,
    blame: members[0].location,
  };
}

function returnedFalse([tile, worker]: readonly (number | undefined)[]): string {
  return `${worker === undefined ? 'the vertex' : `worker ${worker}`} returned false on tile ${tile}`;
}

const stop = defineBuiltin(
  (location: Location, tile: number, worker?: number): never => {
    throw new KernelError(location, returnedFalse([tile, worker]));
  },
  (context, [location, ...numbers]) => {
    const args = numbers.filter((number): number is Scalar => number.kind === 'scalar').map(({ value }) => value);
    const explain = (values: readonly number[]): string => returnedFalse(values.slice(0, args.length));
    context.builder.emit(
      { kind: 'fail', site: { location: (location as Static).value as Location, explain } },
      { args },
    );
    throw new Unreachable();
  },
);
