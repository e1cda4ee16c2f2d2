/** A copy is a kernel like any other, so every device has it. */

import { input, output } from '../data/access.ts';
import { DeviceBuffer } from '../data/buffer.ts';
import { type real, type Schema, sameSchema, schemaName } from '../data/schema.ts';
import { type Kernel, kernel } from './kernel.ts';
import type { Program } from './program.ts';

const kernels = new WeakMap<Schema, Kernel>();

/** Copies one buffer into another of the same schema and length. */
export function copy<S extends Schema>(from: DeviceBuffer<S>, to: DeviceBuffer<S>): Program {
  if (!(from instanceof DeviceBuffer && to instanceof DeviceBuffer)) throw new TypeError('copy takes two buffers');
  if (!sameSchema(from.schema, to.schema))
    throw new TypeError(`cannot copy a buffer of ${schemaName(from.schema)} into one of ${schemaName(to.schema)}`);
  if (from.length !== to.length)
    throw new RangeError(`cannot copy a buffer of length ${from.length} into one of length ${to.length}`);
  if (from.store.layout.links.length > 0)
    throw new TypeError('cannot copy a buffer of objects on the device: use to.write(await from.read())');
  const copier = kernels.get(from.schema) ?? copierOf(from.schema as typeof real);
  kernels.set(from.schema, copier);
  return copier.over(from.length, { from, to } as never);
}

function copierOf(schema: typeof real): Kernel {
  return kernel({ from: input(schema), to: output(schema) }, (i, { from, to }) => {
    'use kernel';
    to[i] = from[i];
  }) as Kernel;
}
