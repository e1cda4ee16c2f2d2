import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { array, bool, defineInterface, f64, i32, list, real, struct, u8, vec3 } from 'tilework';
import { alignOf, offsetOf, reinterpret, sizeOf } from 'tilework/tiles';
import { expect, test } from 'vitest';
import { COMPILER, requireCompiler } from '../support/devices.ts';
import { partsOf, randomStructs, TileData } from './schemas.ts';

const C_TYPES = {
  f32: 'float',
  f64: 'double',
  i32: 'int32_t',
  u32: 'uint32_t',
  u16: 'uint16_t',
  u8: 'uint8_t',
  bool: '_Bool',
};

function declare(schema, name) {
  if (schema.kind === 'scalar') return `${C_TYPES[schema.scalar] ?? 'real'} ${name}`;
  if (schema.kind === 'array') return declare(schema.element, `${name}[${schema.length}]`);
  const fields = Object.entries(schema.fields).map(([key, field]) => `${declare(field, key)};`);
  return `struct { ${fields.join(' ')} } ${name}`;
}

const designator = (path) => path.map((key) => (typeof key === 'number' ? `[${key}]` : `.${key}`)).join('');
const sample = (scalar, k) => (scalar === bool ? true : scalar === u8 ? 1 + (k % 255) : 1000 + k);

test.for([
  ['mixed', 'float'],
  ['f64', 'double'],
])("in %s precision, sizes, offsets and contents are the C compiler's", ([precision, type], context) => {
  requireCompiler(context);
  const schemas = [TileData, ...randomStructs(6, 150)];
  const blocks = schemas.map((schema) => {
    const parts = partsOf(schema);
    return `{ typedef ${declare(schema, 'T')}; static T value;
      printf("%zu %zu", sizeof(T), _Alignof(T));
      ${parts.map(({ path }) => `printf(" %zu", offsetof(T, ${designator(path).slice(1)}));`).join('')}
      ${parts.map(({ path, scalar }, k) => (scalar ? `value${designator(path)} = ${+sample(scalar, k)};` : '')).join('')}
      dump(&value, sizeof(T)); }`;
  });
  const source = `#include <stddef.h>\n#include <stdint.h>\n#include <stdio.h>\ntypedef ${type} real;
    static void dump(void *p, size_t n) { puts(""); for (size_t k = 0; k < n; k++) printf("%02x", ((uint8_t *)p)[k]); puts(""); }
    int main(void) { ${blocks.join('\n')} }`;
  const folder = mkdtempSync(join(tmpdir(), 'tilework-'));
  context.onTestFinished(() => rmSync(folder, { recursive: true }));
  execFileSync(COMPILER, ['-x', 'c', '-', '-o', join(folder, 'layout')], { input: source });
  const lines = execFileSync(join(folder, 'layout'), { encoding: 'utf8', maxBuffer: 1e8 }).split(/\r?\n/);

  for (const [n, schema] of schemas.entries()) {
    const parts = partsOf(schema);
    const offsets = parts.map(({ path }) => offsetOf(schema, path, precision));
    expect([sizeOf(schema, precision), alignOf(schema, precision), ...offsets].join(' ')).toBe(lines[2 * n]);
    const view = reinterpret(Uint8Array.from(Buffer.from(lines[2 * n + 1], 'hex')), schema, 0, precision);
    const found = parts.map(({ path, scalar }) => scalar && path.reduce((part, key) => part[key], view));
    expect(found).toEqual(parts.map(({ scalar }, k) => scalar && sample(scalar, k)));
  }
});

test("the host's view writes through to the bytes", () => {
  const bytes = new Uint8Array(8 + sizeOf(TileData));
  const data = reinterpret(bytes.subarray(8), TileData);
  data.particles[2].cell = 0x1234;
  data.particles[3] = { ...data.particles[2], position: { x: 1, y: 2, z: 3 } };
  const numbers = new DataView(bytes.buffer, 8);
  expect(numbers.getUint16(offsetOf(TileData, ['particles', 3, 'cell']), true)).toBe(0x1234);
  expect(numbers.getFloat32(offsetOf(TileData, ['particles', 3, 'position', 'z']), true)).toBe(3);
  expect(reinterpret(bytes.buffer, TileData, 8).particles[3].position.add(1)).toEqual(vec3(2, 3, 4));
});

const room = () => new Uint8Array(sizeOf(TileData) + 8);

test.each([
  [() => reinterpret(new Uint8Array(7), f64), 'cannot reinterpret 8 bytes at offset 0: there are 7 in all'],
  [() => reinterpret(room(), TileData, 16), 'at offset 16'],
  [() => reinterpret(room(), i32, -4), 'at offset -4'],
  [() => reinterpret(room(), TileData, 4), 'start 4 past a multiple of 8'],
  [() => reinterpret(room().subarray(2), i32), 'start 2 past a multiple of 4'],
  [() => reinterpret([1, 2, 3, 4], i32), 'takes a Uint8Array or an ArrayBuffer, not an array of 4'],
  [() => (reinterpret(room(), TileData).particles[0].kind = 256), 'kind must be a whole number from 0 to 255'],
  [() => (reinterpret(room(), TileData).local = { min: vec3(0, 0, 0) }), 'view.local.max must be an object'],
  [() => reinterpret(room(), TileData).particles[21], 'index 21 is out of range'],
  [() => sizeOf(struct({ items: list(i32) })), 'a list has no fixed size'],
  [() => sizeOf(defineInterface({}, { name: 'Wind' })), 'Wind cannot lie in raw bytes'],
  [() => sizeOf(array(array(f64, 2 ** 20), 2 ** 20)), 'takes at most 1073741824'],
  [() => sizeOf(real, 'double'), "must be 'mixed' or 'f64'"],
  [() => offsetOf(TileData, 'rank'), 'has no part at the string "rank"'],
  [() => offsetOf(TileData, ['particles', 21]), 'has no part at 21'],
])('bad input is refused (%#)', (action, message) => {
  expect(action).toThrow(message);
});
