/** A *requirement* is a program that a test runs and that the package does not install. */
import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import type { TestContext } from 'vitest';

/**
 * Skips the test, and says why, if one of `programs` is not on the PATH. With CI=true the test fails instead.
 *
 * @example
 * test('agrees with LAMMPS', (context) => {
 *   requirePrograms(context, 'lmp');
 * });
 */
export function requirePrograms(context: Pick<TestContext, 'skip'>, ...programs: string[]): void {
  const missing = programs.find((program) => findProgram(program) === undefined);
  if (missing !== undefined) skipFor(context, `this test needs ${missing}, which is not on the PATH`);
}

export function findProgram(program: string): string | undefined {
  const folders = (process.env.PATH ?? '').split(delimiter);
  return folders.flatMap((folder) => [join(folder, program), join(folder, `${program}.exe`)]).find(existsSync);
}

export function skipFor(context: Pick<TestContext, 'skip'>, reason: string): void {
  if (process.env.CI === 'true') throw new Error(reason);
  // The default reporter counts skipped tests but does not print their notes.
  console.warn(`Skipped: ${reason}`);
  context.skip(reason);
}
