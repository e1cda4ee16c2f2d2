/** Checks the option objects that users write. An unknown name is an error, since it is usually a misspelt one. */

import * as v from 'valibot';

export const finite = v.pipe(v.number(), v.finite('must be a finite number'));
export const positive = v.pipe(finite, v.gtValue(0, 'must be more than 0'));
export const nonNegative = v.pipe(finite, v.minValue(0, 'must not be negative'));
export const point = v.object({ x: finite, y: finite, z: finite }, 'must be a vec3');

export function wholeFrom(least: number): v.GenericSchema<number> {
  const message = `must be a whole number from ${least}`;
  return v.pipe(v.number(), v.safeInteger(message), v.minValue(least, message));
}

const KINDS: Readonly<Record<string, string>> = {
  Array: 'an array',
  Object: 'an object',
  boolean: 'true or false',
  number: 'a number',
  string: 'a string',
};

/** `what` names the function that was called. */
export function check<S extends v.GenericSchema>(schema: S, options: unknown, what: string): v.InferOutput<S> {
  const result = v.safeParse(schema, options, {
    message: ({ expected }) => `must be ${KINDS[expected ?? ''] ?? expected}`,
  });
  if (result.success) return result.output;
  // A misspelt name also shows as a missing one, and the first is the more telling.
  const issue = result.issues.find(({ expected }) => expected === 'never') ?? result.issues[0];
  const path = v.getDotPath(issue) ?? 'its argument';
  if (issue.expected === 'never') throw new TypeError(`${what}: there is no option '${path}'`);
  throw new TypeError(
    issue.input === undefined
      ? `${what}: ${path} is missing`
      : `${what}: ${path} ${issue.message}, not ${issue.received}`,
  );
}
