import fc from 'fast-check';
import { FileError, readFrame } from 'tilework/formats';
import { expect, test } from 'vitest';
import { sample } from './samples.ts';

const tokens = sample.split(/(\s)/);
const oddities = [
  '',
  '\n',
  '\r',
  '#',
  '-1',
  '0',
  '1e9',
  '1e308',
  '-1e308',
  'nan',
  '\0',
  '\ufeff',
  'é',
  'PairIJ',
  'avec',
];
const change = fc.tuple(fc.nat(tokens.length - 1), fc.oneof(fc.constantFrom(...tokens, ...oddities), fc.string()));
const damaged = fc
  .tuple(fc.array(change, { maxLength: 3 }), fc.option(fc.nat(sample.length), { nil: undefined, freq: 2 }))
  .map(([changes, cut]) =>
    changes
      .reduce((all, [at, token]) => all.with(at, token), tokens)
      .join('')
      .slice(0, cut),
  )
  .map((text) => new TextEncoder().encode(text));

async function outcome(bytes: Uint8Array, chunkLength: number) {
  async function* chunks() {
    for (let at = 0; at < bytes.length; at += chunkLength) yield bytes.subarray(at, at + chunkLength);
  }
  return readFrame(chunks()).catch((error: Error) => error);
}

test('every input ends in a sound frame or an error with its line, however it is chunked', async () => {
  const input = fc.oneof(
    { arbitrary: damaged, weight: 9 },
    { arbitrary: fc.uint8Array({ size: 'medium' }), weight: 1 },
  );
  const property = fc.asyncProperty(input, fc.integer({ min: 1, max: 40 }), async (bytes, chunkLength) => {
    const result = await outcome(bytes, bytes.length);
    expect(await outcome(bytes, chunkLength)).toEqual(result);
    if (result instanceof Error) {
      expect(result).toBeInstanceOf(FileError);
      expect((result as FileError).line).toBeGreaterThanOrEqual(1);
      expect((result as FileError).line).toBeLessThanOrEqual(new TextDecoder().decode(bytes).split(/[\r\n]/).length);
      return;
    }
    expect(new Set(result.fields.id).size).toBe(result.count);
    expect(result.fields.position).toHaveLength(3 * result.count);
    const numbers = [...Object.values(result.fields), ...result.box.vectors].flatMap((values) =>
      Array.from(values ?? []),
    );
    expect(numbers.every(Number.isFinite)).toBe(true);
  });
  await fc.assert(property, { seed: 2, numRuns: 3000 });
});
