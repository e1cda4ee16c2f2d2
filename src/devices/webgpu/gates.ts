/**
 * The kernels behind gates and halts. Each dispatch of a batch has an *order*: the three numbers of workgroups that
 * an indirect dispatch reads. To switch a dispatch off is to set its first number to 0.
 */

import { input, scatter } from '../../data/access.ts';
import { DeviceBuffer } from '../../data/buffer.ts';
import { i32, type Schema, u32 } from '../../data/schema.ts';
import { type Kernel, kernel } from '../../program/kernel.ts';
import type { BufferArgument, Launch } from '../../program/launch.ts';

export const ORDER_WORDS = 3;

const PARAMETERS = { orders: scatter(u32), own: i32, until: i32 };

type Place = { readonly orders: { [word: number]: number }; readonly own: number; readonly until: number };

function shut({ orders, own, until }: Place): void {
  'use kernel';
  if (orders[ORDER_WORDS * own] === 0) return;
  for (let k = own + 1; k < until; k++) orders[ORDER_WORDS * k] = 0;
}

const always = kernel(PARAMETERS, (_, place) => {
  'use kernel';
  shut(place);
});

const halt = kernel(PARAMETERS, (_, { orders, own }) => {
  'use kernel';
  if (orders[ORDER_WORDS * own] !== 0) throw new Error('the batch ends here');
});

const unless = new WeakMap<Schema, Kernel>();

/** `own` is the gate's place among the dispatches, and `until` that of the first one that it leaves alone. */
export function gateLaunch(orders: DeviceBuffer, own: number, until: number, flag?: BufferArgument): Launch {
  if (!flag) return always.over(1, { orders, own, until } as never) as Launch;
  const { root } = flag.store.layout;
  const gate = unless.get(root.schema) ?? gateFor(root.schema as typeof u32);
  unless.set(root.schema, gate);
  return gate.over(1, {
    orders,
    own,
    until,
    flag: new DeviceBuffer(flag.store, flag.segment, root),
  } as never) as Launch;
}

export function haltLaunch(orders: DeviceBuffer, own: number): Launch {
  return halt.over(1, { orders, own, until: own } as never) as Launch;
}

function gateFor(schema: typeof u32): Kernel {
  return kernel({ ...PARAMETERS, flag: input(schema) }, (_, place) => {
    'use kernel';
    if (!place.flag[0]) shut(place);
  }) as Kernel;
}
