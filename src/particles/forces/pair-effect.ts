/** What one pair law does to one pair, whichever traversal met it. */

import type { Vec3 } from '../../data/vector.ts';
import { ZERO } from '../../tiles/space.ts';
import { contactOf, type Grain } from './contact.ts';
import type { BoundPairForce, PairResult } from './force.ts';
import { blankOf, type History } from './history.ts';

/** Where a law has a history, `self` must be the particle with the lower id: a state is as that one sees it. */
export interface Pair {
  readonly separation: Vec3;
  readonly self: object;
  readonly other: object;
  /** For a traversal that has it at hand. */
  readonly inverseDistance?: number;
  /** In a scene of spheres: the sum of the radii less the distance, from wide values. */
  readonly overlap?: number;
  /** A local copy of the pair's history. Each law's state in it is replaced by the next, or by a blank one. */
  readonly history?: History;
  /** The time since the history was kept. */
  readonly elapsed?: number;
}

export interface PairEffect {
  /** On `self`. */
  readonly force: Vec3;
  /** The opposite of the force on `other`. */
  readonly reaction: Vec3;
  readonly torque: Vec3;
  readonly otherTorque: Vec3;
  readonly energy: number;
  readonly virial: number;
}

/** Passes `total` through `add` once for each effect on the subject. */
export type Fold<Subject, Effect> = <T>(
  subject: Subject,
  parameters: never,
  total: T,
  add: (total: T, effect: Effect) => T,
) => T;

/** A law that runs from both sides of a pair has a state for each. */
export function backKey(key: string): string {
  return `${key}Back`;
}

/** `key` is the law's in a history. Its parameters are `{ range, law }`, where the range is its cutoff or its gap. */
export function interacting(bound: BoundPairForce, oneSided: boolean, key: string): Fold<Pair, PairEffect> {
  const { law, State } = bound;
  const [touches, blank, back] = [bound.gap !== undefined, State && (blankOf(State) as object), backKey(key)];
  const run = (pair: Pair, parameters: unknown, key: string): PairResult & { readonly state?: object } => {
    'use kernel';
    const { separation, self, other, inverseDistance = 1 / separation.length() } = pair;
    const normal = separation.mul(inverseDistance);
    const contact = touches ? contactOf(normal, pair.overlap as number, self as Grain, other as Grain) : {};
    const recollection = blank ? { state: pair.history?.[key], elapsed: pair.elapsed } : {};
    return law(separation, self, other, parameters, { ...contact, ...recollection });
  };
  const effect = (pair: Pair, parameters: unknown): PairEffect & { readonly states: (object | null)[] } => {
    'use kernel';
    const { separation, self, other } = pair;
    const { force, energy = 0, torque = ZERO, otherTorque = ZERO, state = null } = run(pair, parameters, key);
    if (oneSided)
      return { force, reaction: force, torque, otherTorque, energy, virial: separation.dot(force), states: [state] };
    const again = run({ ...pair, separation: separation.negate(), self: other, other: self }, parameters, back);
    const { force: backForce, energy: backEnergy = 0, torque: backTorque = ZERO, state: backState = null } = again;
    return {
      force,
      reaction: backForce.negate(),
      torque,
      otherTorque: backTorque,
      energy: (energy + backEnergy) / 2,
      virial: separation.dot(force.sub(backForce)) / 2,
      states: [state, backState],
    };
  };
  return (pair, { range, law: values }: { readonly range: number; readonly law: unknown }, total, add) => {
    'use kernel';
    const within = touches ? (pair.overlap as number) > -range : pair.separation.lengthSquared() < range ** 2;
    if (!blank) return within ? add(total, effect(pair, values)) : total;
    let [sum, state, backState] = [total, { ...blank }, { ...blank }];
    if (within) {
      const found = effect(pair, values);
      sum = add(total, found);
      state = { ...found.states[0] };
      if (!oneSided) backState = { ...found.states[1] };
    }
    const history = pair.history as History;
    history[key] = state;
    if (!oneSided) history[back] = backState;
    return sum;
  };
}
