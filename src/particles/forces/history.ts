/**
 * A *history* is what all of a scene's laws remember of one contact: a struct with a *state* for each law, under that
 * law's *key*. A *blank* one is all zeros. It is the same as none, so only the others need be kept.
 */

import { type Fields, type Schema, type StructSchema, struct } from '../../data/schema.ts';
import { vec2, vec3, vec4 } from '../../data/vector.ts';

export type History = Record<string, Record<never, never>>;

export interface HistoryForm {
  readonly History: StructSchema<Record<string, StructSchema<Record<never, never>>>>;
  /** It is frozen, so take a copy for a law to fill: `{ ...blank }`. */
  readonly blank: History;
  readonly isBlank: (history: History) => boolean;
}

const ZEROS = new Map<Schema, unknown>([
  [vec2, vec2(0, 0)],
  [vec3, vec3(0, 0, 0)],
  [vec4, vec4(0, 0, 0, 0)],
]);

export function canBeState(schema: Schema): boolean {
  return ZEROS.has(schema) || (schema.kind === 'scalar' && schema.scalar !== 'f64');
}

export function historyForm(states: Fields): HistoryForm {
  const History = struct(states) as HistoryForm['History'];
  return Object.freeze({
    History,
    blank: blankOf(History) as History,
    isBlank: blankTest(History) as HistoryForm['isBlank'],
  });
}

export function blankOf(schema: Schema): unknown {
  if (schema.kind === 'scalar') return schema(0);
  const parts = Object.entries((schema as StructSchema).fields).map(([name, part]) => [name, blankOf(part)]);
  return ZEROS.get(schema) ?? Object.freeze(Object.fromEntries(parts));
}

function blankTest(schema: Schema): (value: never) => boolean {
  if (schema.kind === 'scalar') return isZero;
  return Object.entries((schema as StructSchema).fields).reduce<(value: never) => boolean>((earlier, [name, part]) => {
    const test = blankTest(part);
    return (value) => {
      'use kernel';
      return earlier(value) && test(value[name]);
    };
  }, always);
}

function isZero(value: number | boolean): boolean {
  'use kernel';
  return Number(value) === 0;
}

function always(): boolean {
  'use kernel';
  return true;
}
