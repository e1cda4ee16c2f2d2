/**
 * A simulation's kernels. They come in two forms, for narrow and for wide slots, and each is made once: a device
 * compiles every new kernel object, which would cost far more than the rest of splitting space anew.
 */

import type { Interaction } from '../../forces/interaction.ts';
import type { RecordSchema } from '../record.ts';
import { arranging } from './arrange.ts';
import { integrating } from './integrate.ts';
import { applyingForces, measuring } from './pairs.ts';
import { type Build, slotSchema } from './schemas.ts';
import { searching } from './search.ts';

type Form = ReturnType<typeof formOf>;

export type Kernels = (wide: boolean) => Form;

export function kernelsFor(lanes: number, Record: RecordSchema, interaction: Interaction): Kernels {
  const forms: Form[] = [];
  return (wide) =>
    (forms[Number(wide)] ??= formOf({ lanes, Record, Slot: slotSchema(interaction.traits, wide) }, interaction));
}

function formOf(build: Build, interaction: Interaction) {
  return {
    build,
    arrange: arranging(build),
    search: searching(build),
    integrate: integrating(build),
    apply: applyingForces(build, interaction),
    measure: measuring(build, interaction),
  };
}
