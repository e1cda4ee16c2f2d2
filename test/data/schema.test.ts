import { any, array, atomic, bool, f32, f64, i32, input, real, struct, sum, u8, u16, u32, vec3 } from 'tilework';
import { expect, test } from 'vitest';
import { layoutOf, sizeOf } from '#src/data/layout';
import { sameSchema, schemaName } from '#src/data/schema';

test.each([
  [f32, Float32Array],
  [f64, Float64Array],
  [i32, Int32Array],
  [u32, Uint32Array],
  [u16, Uint16Array],
  [u8, Uint8Array],
])('calling a scalar schema converts as its typed array does (%#)', (schema, Typed) => {
  const numbers = [0.1, -1.9, 255.5, 256, 70_000, 2 ** 31, 2 ** 32 + 5, -(2 ** 40) - 3, Number.NaN, Infinity];
  expect(numbers.map(schema)).toEqual([...new Typed(numbers)]);
});

test('a schema is named as it is written', () => {
  const schema = struct({ at: vec3.of(f64), near: array(struct({ id: i32, on: bool }), 3) });
  expect(schemaName(schema)).toBe('struct({ at: vec3.of(f64), near: array(struct({ id: i32, on: bool }), 3) })');
});

test('schemas are the same when their names, types and order are', () => {
  const pair = struct({ a: real, b: i32 });
  expect(sameSchema(pair, struct({ a: real, b: i32 }))).toBe(true);
  for (const fields of [
    { b: i32, a: real },
    { a: f32, b: i32 },
    { a: real, c: i32 },
  ])
    expect(sameSchema(pair, struct(fields))).toBe(false);
});

test('a struct does not follow later changes to its fields', () => {
  const fields = { a: real };
  const schema = struct(fields);
  fields.b = i32;
  expect(Object.keys(schema.fields)).toEqual(['a']);
});

test.each([
  ['mixed', 1 + 12 + 3 * 2 + 8],
  ['f64', 1 + 24 + 3 * 2 + 8],
])('in %s, columns are aligned and fill the element without overlap', (precision, bytes) => {
  const layout = layoutOf(struct({ on: bool, at: vec3, tags: array(u16, 3), time: f64 }), precision);
  let end = 0;
  for (const { offset, storage, width } of layout.columns.toSorted((a, b) => a.offset - b.offset)) {
    expect([offset, offset % sizeOf(storage)]).toEqual([end, 0]);
    end += width * sizeOf(storage);
  }
  expect([end, layout.bytesPerElement]).toEqual([bytes, bytes]);
});

test.each([
  [() => struct({ mass: 'real' }), `the struct's field 'mass' must be a schema`],
  [() => struct([real]), 'struct takes an object of schemas'],
  [() => struct(), 'struct takes an object of schemas'],
  [() => array(real, 0), "an array's length must be a whole number from 1, not 0"],
  [() => array(real, '3'), 'not the string "3"'],
  [() => array(3, real), "an array's element must be a schema"],
  [() => input(Float32Array), 'the argument of input(...) must be a schema'],
  [() => atomic(u8), 'atomic(...) takes real, f32, f64, i32, u32 or structs of them, not u8'],
  [() => sum(array(real, 2)), 'not array(real, 2)'],
  [() => any(i32), 'any(...) takes bool'],
  [() => vec3(1, 2), 'vec3 takes 3 values, not 2'],
])('a bad declaration names its cause (%#)', (declare, message) => {
  expect(declare).toThrow(message);
});
