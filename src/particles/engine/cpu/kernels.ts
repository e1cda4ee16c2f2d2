/**
 * A simulation's kernels. They come in two forms, for narrow and for wide slots, and each is made once: a device
 * compiles every new kernel object, which would cost far more than the rest of splitting space anew.
 */

import { f64, i32, real } from '../../../data/schema.ts';
import { vec3 } from '../../../data/vector.ts';
import { isGranular } from '../../forces/interaction.ts';
import type { Setup } from '../backend.ts';
import { arranging } from './arrange.ts';
import { byClusters } from './clusters.ts';
import { integrating } from './integrate.ts';
import { type Build, loadSchema, slotSchema } from './schemas.ts';

const GRAIN_TRAITS = { id: i32, velocity: vec3, mass: real };
const SPHERE_TRAITS = { radius: f64, angularVelocity: vec3 };

type Form = ReturnType<typeof formOf>;

export type Kernels = (wide: boolean) => Form;

export async function kernelsFor(setup: Setup): Promise<Kernels> {
  const granular = isGranular(setup.interaction);
  // A page with no grains does not download their traversal.
  const by = granular ? (await import('./grains/traversal.ts')).byLinks : byClusters;
  const forms: Form[] = [];
  return (needsWide) => {
    const wide = needsWide || granular;
    return (forms[Number(wide)] ??= formOf(setup, wide, by));
  };
}

function formOf({ device: { lanes }, system, Record, interaction }: Setup, wide: boolean, by: typeof byClusters) {
  const { spheres, traits } = interaction;
  const granular = isGranular(interaction);
  const build: Build = {
    lanes,
    parcel: granular ? 1 : lanes,
    spheres,
    mirrored: system.mirrors !== undefined,
    Record,
    Slot: slotSchema({ ...traits, ...(granular && GRAIN_TRAITS), ...(spheres && SPHERE_TRAITS) }, wide),
    Load: loadSchema(spheres),
  };
  return {
    build,
    arrange: arranging(build),
    integrate: integrating(build),
    traverse: by(build, interaction),
  };
}
