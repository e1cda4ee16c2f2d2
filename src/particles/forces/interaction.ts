/** An *interaction* is all of a scene's forces and walls as three kernel functions: for a pair, a particle and its walls. */

import { createColumns, packValue } from '../../data/columns.ts';
import { layoutOf } from '../../data/layout.ts';
import { isTarget } from '../../data/objects.ts';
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
import { ZERO } from '../../tiles/space.ts';
import type { FlatFields } from '../system.ts';
import type { BoundExternalForce, BoundForce, BoundPairForce, BoundWall, ExternalResult } from './force.ts';
import type { History } from './history.ts';
import { backKey, type Fold, interacting, type Pair, type PairEffect } from './pair-effect.ts';
import { probe } from './probe.ts';

export interface Interaction {
  /** Every pair law's reach is within this distance between centres, or within `gap` between surfaces. */
  readonly cutoff: number;
  /** -Infinity if no pair law has one. */
  readonly gap: number;
  /** Whether the particles have a size and rotate: they have the fields `radius` and `angularVelocity`. */
  readonly spheres: boolean;
  readonly walled: boolean;
  /** Whether every pair's `reaction` is its `force`. */
  readonly reciprocal: boolean;
  /** What the forces add to each particle. */
  readonly fields: Fields;
  /** The fields that the pair laws read. */
  readonly traits: Fields;
  /** The fields that the external laws and the walls read. Undefined if there are none of those. */
  readonly externalTraits?: Fields;
  /** The parts of a pair's history, and those of a wall contact's. Where a key is in both, its schema is the same. */
  readonly pairStates: Fields;
  readonly wallStates: Fields;
  readonly Parameters: StructSchema;
  values(): Record<string, never>;
  /**
   * Passes `total` through `add` once for each force that reaches this pair. None reaches a separation of NaN.
   * An effect is handed over and not returned, so that a product in the law can fuse with the sum that takes it.
   */
  readonly interact: Fold<Pair, PairEffect>;
  /** The same for the external forces on one particle. */
  readonly act: Fold<object, Required<ExternalResult>>;
  /** The same for each face of each wall that reaches one particle, always in the same order. */
  readonly touch: Fold<WallVisit, WallEffect>;
  /** A cheap test for each wall, which is true wherever it has an effect. */
  readonly nears: Fold<Pick<WallVisit, 'point' | 'radius' | 'time'>, boolean>;
}

export interface WallVisit {
  /** As an external law sees it. */
  readonly particle: object;
  /** Its position in the box and its radius, if it has one, in the widest floats that the device has. */
  readonly point: Vec3;
  readonly radius: number;
  /** What the position and the radius lost in rounding to those. */
  readonly remainder: Vec3;
  readonly radiusRest?: number;
  readonly time: number;
  readonly elapsed: number;
  /** A local copy of the history of its contact with a face, which is blank if there is none. */
  readonly recall: (wall: number, face: number) => History;
}

export interface WallEffect extends Required<ExternalResult> {
  readonly wall: number;
  readonly face: number;
  /** What to recall in the next step. */
  readonly history: History;
}

const NONE: Interaction = {
  cutoff: 0,
  gap: -Infinity,
  spheres: false,
  walled: false,
  reciprocal: true,
  fields: {},
  traits: {},
  pairStates: {},
  wallStates: {},
  Parameters: struct({}),
  values: () => ({}),
  interact: unchanged,
  act: unchanged,
  touch: unchanged,
  nears: unchanged,
};

/**
 * A traversal meets each pair `once`, or `twice`: from each side. Then no law without a state need run for `other`.
 * Such a law's `reaction` and `otherTorque` mean nothing, and half of every effect's energy and virial count.
 */
export function interactionOf(
  forces: readonly BoundForce[],
  walls: readonly BoundWall[],
  meets: 'once' | 'twice',
): Interaction {
  // A wall's contact is a history of its own, so it can use the room of the same law's pairs.
  const laws = [...forces, ...walls.map(({ contact }) => contact)];
  const wallKey = ({ contact }: BoundWall): string => `law${laws.indexOf(contact)}`;
  const bothSides = meets === 'twice' && !laws.some((bound) => bound.kind === 'pair' && bound.State);
  const parts = [
    ...forces.map((bound, k) => {
      if (bound.kind === 'system') return { ...NONE, values: bound.values as never };
      return bound.kind === 'pair' ? ofPairs(bound, bothSides || bound.reciprocal, `law${k}`) : external(bound);
    }),
    ...walls.map((wall, index) => ofWall(wall, index, wallKey(wall))),
  ];
  return parts.length > 0 ? parts.reduce(both) : NONE;
}

/** Whether it needs a list of single pairs: clusters and plain lists have no room for sizes, torques or histories. */
export function isGranular(interaction: Interaction): boolean {
  return interaction.spheres || interaction.walled || pairsRemember(interaction);
}

export function pairsRemember({ pairStates }: Interaction): boolean {
  return Object.keys(pairStates).length > 0;
}

/** The parts of any contact's history, with a particle or with a wall. */
export function statesOf({ pairStates, wallStates }: Interaction): Fields {
  return { ...pairStates, ...wallStates };
}

export function remembers(interaction: Interaction): boolean {
  return Object.keys(statesOf(interaction)).length > 0;
}

/** The greatest distance between centres at which any pair law runs, for particles with these fields. */
export function rangeOf({ cutoff, gap }: Interaction, { radius = [] }: FlatFields): number {
  let largest = 0;
  for (let k = 0; k < radius.length; k++) largest = Math.max(largest, radius[k]);
  return Math.max(cutoff, 2 * largest + gap);
}

function unchanged<T>(_subject: object, _parameters: never, total: T): T {
  'use kernel';
  return total;
}

function external(bound: BoundExternalForce): Interaction {
  const { law, Parameters, values } = bound;
  const { traits, fields, spheres } = probe(bound);
  return {
    ...NONE,
    fields,
    spheres,
    externalTraits: traits,
    Parameters: struct({ law: Parameters }),
    values: () => ({ law: checked(Parameters, values()) }) as never,
    act(particle, parameters: { readonly law: unknown }, total, add) {
      'use kernel';
      const { force, energy = 0, torque = ZERO } = law(particle, parameters.law);
      return add(total, { force, energy, torque });
    },
  };
}

function ofPairs(bound: BoundPairForce, oneSided: boolean, key: string): Interaction {
  const { cutoff = 0, gap, State, Parameters, values } = bound;
  return {
    ...NONE,
    ...probe(bound),
    cutoff,
    gap: gap ?? -Infinity,
    reciprocal: oneSided,
    pairStates: State ? { [key]: State, ...(!oneSided && { [backKey(key)]: State }) } : {},
    Parameters: struct({ range: real, law: Parameters }),
    values: () => ({ range: gap ?? cutoff, law: checked(Parameters, values()) }) as never,
    interact: interacting(bound, oneSided, key),
  };
}

function ofWall({ contact, Shape, shape, nears, touching }: BoundWall, index: number, key: string): Interaction {
  const { cutoff, gap, State, Parameters, values } = contact;
  const { traits, fields, spheres } = probe(contact);
  return {
    ...NONE,
    fields,
    spheres,
    walled: true,
    externalTraits: traits,
    wallStates: State ? { [key]: State } : {},
    Parameters: struct({ shape: Shape, range: real, law: Parameters }),
    values: () => ({ shape: shape(), range: gap ?? cutoff, law: checked(Parameters, values()) }) as never,
    touch: touching(index, key),
    nears,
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
    gap: Math.max(first.gap, second.gap),
    spheres: first.spheres || second.spheres,
    reciprocal: first.reciprocal && second.reciprocal,
    walled: first.walled || second.walled,
    fields: { ...first.fields, ...second.fields },
    traits: { ...first.traits, ...second.traits },
    externalTraits: (first.externalTraits ?? second.externalTraits) && {
      ...first.externalTraits,
      ...second.externalTraits,
    },
    pairStates: { ...first.pairStates, ...second.pairStates },
    wallStates: { ...first.wallStates, ...second.wallStates },
    Parameters: struct({ first: first.Parameters, second: second.Parameters }),
    values: () => ({ first: first.values(), second: second.values() }) as never,
    interact: inTurn(first.interact, second.interact),
    act: inTurn(first.act, second.act),
    touch: inTurn(first.touch, second.touch),
    nears: inTurn(first.nears, second.nears),
  };
}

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

/** Left to run, it would be blamed on a particle. An object of an interface goes to `meet` instead. */
export function refuseNaN(value: unknown, name: string, meet?: (target: object) => unknown): void {
  if (Number.isNaN(value)) throw new TypeError(`${name} is NaN`);
  if (typeof value !== 'object' || value === null) return;
  if (isTarget(value)) return void meet?.(value);
  for (const [key, part] of Object.entries(value))
    refuseNaN(part, /^\d/.test(key) ? `${name}[${key}]` : `${name}.${key}`, meet);
}
