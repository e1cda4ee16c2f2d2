/**
 * The first half of a rebuild: a counting sort of the bodies by bucket, and by id within one. Atomics hand out tickets in
 * any order, but where a body ends up depends on the state alone. A scan of the counts, between `count` and `enrol`, gives
 * the buckets' starts. The holder of a bucket's first ticket then clears its count.
 */

import { atomic, input, output, scatter } from '../../../data/access.ts';
import { i32, struct } from '../../../data/schema.ts';
import { kernel } from '../../../program/kernel.ts';
import { bucketOf, cellOf, Grid } from './grid.ts';
import { Rulers } from './ruler.ts';
import { Anchor, type Build, slotOf } from './schemas.ts';

export const Ticket = struct({ bucket: i32, number: i32 });

export function sorting({ Body, Slot }: Build) {
  const count = kernel(
    { bodies: input(Body), grid: Grid, counts: atomic(i32), tickets: output(Ticket) },
    (i, { bodies, grid, counts, tickets }) => {
      'use kernel';
      const bucket = bucketOf(cellOf(bodies[i].position, grid), grid);
      const number = counts[bucket]++;
      tickets[i] = { bucket, number };
    },
  );
  const ticketed = { bodies: input(Body), tickets: input(Ticket), starts: input(i32) };
  const enrol = kernel(
    { ...ticketed, members: scatter(i32), counts: scatter(i32) },
    (i, { bodies, tickets, starts, members, counts }) => {
      'use kernel';
      const { bucket, number } = tickets[i];
      members[starts[bucket] + number] = bodies[i].row;
      if (number === 0) counts[bucket] = 0;
    },
  );
  const permute = kernel(
    { ...ticketed, members: input(i32), sorted: scatter(Body) },
    (i, { bodies, tickets, starts, members, sorted }) => {
      'use kernel';
      const [{ bucket }, { row }] = [tickets[i], bodies[i]];
      const [from, to] = [starts[bucket], starts[bucket + 1]];
      let at = from;
      for (let k = from; k < to; k++) at += Number(members[k] < row);
      sorted[at] = bodies[i] as never;
    },
  );
  const settle = kernel(
    {
      sorted: input(Body),
      rulers: Rulers,
      grid: Grid,
      bodies: output(Body),
      slots: output(Slot),
      anchors: output(Anchor),
      stale: scatter(i32),
    },
    (i, { sorted, rulers, grid, bodies, slots, anchors, stale }) => {
      'use kernel';
      const slot = slotOf(sorted[i], rulers, grid);
      slots[i] = slot;
      anchors[i] = { place: slot.place, cell: cellOf(sorted[i].position, grid) };
      bodies[i] = sorted[i] as never;
      if (i === 0) stale[0] = 0;
    },
  );
  return { count, enrol, permute, settle };
}
