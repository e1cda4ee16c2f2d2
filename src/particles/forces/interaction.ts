/** An *interaction* is all of a scene's forces as two kernel functions: one for each pair, and one for each particle. */

import { createColumns, packValue } from '../../data/columns.ts';
import { layoutOf } from '../../data/layout.ts';
import {
  type Fields,
  real,
  type Schema,
  type StructSchema,
  sameSchema,
  schemaName,
  struct,
} from '../../data/schema.ts';
import type { Vec3 } from '../../data/vector.ts';
import type { BoundExternalForce, BoundForce, BoundPairForce, ExternalResult } from './force.ts';
import { traitsOf } from './probe.ts';

export interface PairEffect {
  /** On `self`. */
  readonly force: Vec3;
  /** The opposite of the force on `other`. */
  readonly reaction: Vec3;
  readonly energy: number;
  readonly virial: number;
}

export interface Interaction {
  readonly cutoff: number;
  /** What the forces add to each particle. */
  readonly fields: Fields;
  /** The fields that the pair laws read. */
  readonly traits: Fields;
  /** The fields that the external laws read. Undefined if there are no such laws. */
  readonly externalTraits?: Fields;
  readonly Parameters: StructSchema;
  values(): Record<string, never>;
  /**
   * Passes `total` through `add` once for each force that reaches this pair. None reaches a separation of NaN.
   * An effect is handed over and not returned, so that a product in the law can fuse with the sum that takes it.
   */
  readonly interact: <T>(pair: Pair, parameters: never, total: T, add: (total: T, effect: PairEffect) => T) => T;
  /** The same for the external forces on one particle. */
  readonly act: <T>(
    particle: object,
    parameters: never,
    total: T,
    add: (total: T, effect: Required<ExternalResult>) => T,
  ) => T;
}

export interface Pair {
  readonly separation: Vec3;
  readonly self: object;
  readonly other: object;
}

const NONE: Interaction = {
  cutoff: 0,
  fields: {},
  traits: {},
  Parameters: struct({}),
  values: () => ({}),
  interact: unchanged,
  act: unchanged,
};

/**
 * A traversal meets each pair `once`, or `twice`: from each side. Then no law need run for `other`, an effect's
 * `reaction` means nothing, and half of its energy and virial count.
 */
export function interactionOf(forces: readonly BoundForce[], meets: 'once' | 'twice'): Interaction {
  const parts = forces.map((bound) =>
    bound.kind === 'pair' ? ofPairs(bound, meets === 'twice' || bound.reciprocal) : external(bound),
  );
  return parts.length > 0 ? parts.reduce(both) : NONE;
}

function unchanged<T>(_subject: object, _parameters: never, total: T): T {
  'use kernel';
  return total;
}

function external(bound: BoundExternalForce): Interaction {
  const { fields, law, Parameters, values } = bound;
  return {
    ...NONE,
    fields,
    externalTraits: traitsOf(bound),
    Parameters: struct({ law: Parameters }),
    values: () => ({ law: checked(Parameters, values()) }) as never,
    act(particle, parameters: { readonly law: unknown }, total, add) {
      'use kernel';
      const { force, energy = 0 } = law(particle, parameters.law);
      return add(total, { force, energy });
    },
  };
}

function ofPairs(bound: BoundPairForce, oneSided: boolean): Interaction {
  const { cutoff, fields, law, Parameters, values } = bound;
  type Values = { readonly cutoff: number; readonly law: unknown };
  const effect = ({ separation, self, other }: Pair, parameters: unknown): PairEffect => {
    'use kernel';
    const { force, energy = 0 } = law(separation, self, other, parameters);
    if (oneSided) return { force, reaction: force, energy, virial: separation.dot(force) };
    const { force: back, energy: again = 0 } = law(separation.negate(), other, self, parameters);
    return {
      force,
      reaction: back.negate(),
      energy: (energy + again) / 2,
      virial: separation.dot(force.sub(back)) / 2,
    };
  };
  return {
    ...NONE,
    cutoff,
    fields,
    traits: traitsOf(bound),
    Parameters: struct({ cutoff: real, law: Parameters }),
    values: () => ({ cutoff, law: checked(Parameters, values()) }) as never,
    interact(pair, parameters: Values, total, add) {
      'use kernel';
      return pair.separation.lengthSquared() < parameters.cutoff ** 2
        ? add(total, effect(pair, parameters.law))
        : total;
    },
  };
}

function both(first: Interaction, second: Interaction): Interaction {
  for (const [name, schema] of Object.entries(second.fields)) {
    if (!Object.hasOwn(first.fields, name) || sameSchema(first.fields[name], schema)) continue;
    throw new TypeError(
      `one force declares the field '${name}' as ${schemaName(first.fields[name])}, and another as ${schemaName(schema)}`,
    );
  }
  return {
    cutoff: Math.max(first.cutoff, second.cutoff),
    fields: { ...first.fields, ...second.fields },
    traits: { ...first.traits, ...second.traits },
    externalTraits: (first.externalTraits ?? second.externalTraits) && {
      ...first.externalTraits,
      ...second.externalTraits,
    },
    Parameters: struct({ first: first.Parameters, second: second.Parameters }),
    values: () => ({ first: first.values(), second: second.values() }) as never,
    interact: inTurn(first.interact, second.interact),
    act: inTurn(first.act, second.act),
  };
}

type Fold<Subject, Effect> = <T>(
  subject: Subject,
  parameters: never,
  total: T,
  add: (total: T, effect: Effect) => T,
) => T;

function inTurn<Subject, Effect>(former: Fold<Subject, Effect>, latter: Fold<Subject, Effect>): Fold<Subject, Effect> {
  return (subject, parameters: { readonly first: never; readonly second: never }, total, add) => {
    'use kernel';
    return latter(subject, parameters.second, former(subject, parameters.first, total, add), add);
  };
}

/** So that a wrong value is reported under the name that the user knows it by. */
function checked(schema: Schema, values: unknown): unknown {
  const { root } = layoutOf(schema, 'f64');
  packValue(root, createColumns(root, 1), 0, values, () => "a force's parameters");
  refuseNaN(values, "a force's parameters");
  return values;
}

/** Left to run, it would be blamed on a particle. */
function refuseNaN(value: unknown, name: string): void {
  if (Number.isNaN(value)) throw new TypeError(`${name} is NaN`);
  if (typeof value !== 'object' || value === null) return;
  for (const [key, part] of Object.entries(value))
    refuseNaN(part, /^\d/.test(key) ? `${name}[${key}]` : `${name}.${key}`);
}
