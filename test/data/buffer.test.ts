import { array, bool, f32, f64, i32, inOut, kernel, real, struct, u8, u16, u32, Vec3, vec3 } from 'tilework';
import { expect, test } from 'vitest';
import { onEveryDevice, precisionsOf, widestOf } from '../support/devices.ts';

const grain = (k) => ({
  position: vec3(k, k + 0.25, k + 0.5),
  fixed: k % 2 === 1,
  contacts: [0, 1].map((c) => ({ id: 10 * k + c, slip: [k + 0.125, c + 0.75] })),
});

const double = kernel({ values: inOut(i32) }, (i, { values }) => {
  'use kernel';
  values[i] *= 2;
});

onEveryDevice((open, kind) => {
  const { wide } = widestOf(kind);
  const Grain = struct({ position: vec3, fixed: bool, contacts: array(struct({ id: i32, slip: array(wide, 2) }), 2) });

  test.each([
    ['f32', f32, Float32Array, [0.1, -0, Number.NaN, Infinity, 1e-45]],
    ...(kind === 'webgpu' ? [] : [['f64', f64, Float64Array, [0.1, -0, Number.NaN, -Infinity, 5e-324]]]),
    ['i32', i32, Int32Array, [-(2 ** 31), 2 ** 31 - 1]],
    ['u32', u32, Uint32Array, [0, 2 ** 32 - 1]],
    ['u16', u16, Uint16Array, [0, 65535]],
    ['u8', u8, Uint8Array, [0, 255, 3]],
    ['bool', bool, Uint8Array, [true, false]],
  ])('a buffer of %s gives back its contents as a typed array', async (_, schema, Typed, values) => {
    const device = await open();
    for (const contents of [values, new Typed(values), new Float64Array(values)])
      expect(await device.buffer(schema, contents).read()).toEqual(new Typed(values));
  });

  test.each(precisionsOf(kind))('real follows the precision %s', async (precision) => {
    const Typed = precision === 'f64' ? Float64Array : Float32Array;
    expect(await (await open({ precision })).buffer(real, [0.1]).read()).toEqual(Typed.of(0.1));
  });

  test('nested structs and arrays come back as they went in, with real vectors', async () => {
    const grains = [0, 1, 2].map(grain);
    const plain = grains.map((one) => ({ ...one, position: Object.fromEntries(Object.entries(one.position)) }));
    const found = await (await open()).buffer(Grain, plain).read();
    expect(found).toEqual(grains);
    expect(found[0].position).toBeInstanceOf(Vec3);
  });

  test("a flat typed array lists each element's scalars in turn", async () => {
    const flat = Float64Array.of(1, 1.25, 1.5, 1, 10, 1.125, 0.75, 11, 1.125, 1.75);
    const grains = (await open()).buffer(Grain, flat);
    expect(await grains.read()).toEqual([grain(1)]);
    expect(await grains.read(new Float64Array(10))).toEqual(flat);
  });

  test('a field is read and written alone, with its components interleaved', async () => {
    const grains = (await open()).buffer(Grain, [grain(0), grain(1)]);
    const position = grains.field('position');
    expect(await position.read()).toEqual(Float32Array.of(0, 0.25, 0.5, 1, 1.25, 1.5));
    await position.write(Float32Array.of(7, 8, 9), 1);
    const into = new Float64Array(2);
    expect(await position.field('y').read(into)).toBe(into);
    expect([...into]).toEqual([0.25, 8]);
    expect(await grains.read()).toEqual([grain(0), { ...grain(1), position: vec3(7, 8, 9) }]);
  });

  test('a write at an offset leaves the other elements', async () => {
    const grains = (await open()).buffer(Grain, [0, 1, 2, 3].map(grain));
    await grains.write([grain(8), grain(9)], 1);
    expect(await grains.read()).toEqual([0, 8, 9, 3].map(grain));
  });

  test('a buffer may be empty', async () => {
    const device = await open();
    expect(await device.buffer(Grain, []).read()).toEqual([]);
    expect(await device.buffer(Grain, 0).field('position').read()).toHaveLength(0);
  });

  test("neither contents nor results share the buffer's memory", async () => {
    const contents = Int32Array.of(1, 2);
    const values = (await open()).buffer(i32, contents);
    contents.fill(0);
    (await values.read()).fill(0);
    expect([...(await values.read())]).toEqual([1, 2]);
  });

  test('work happens in the order of the calls, with no await between them', async () => {
    const device = await open();
    const values = device.buffer(i32, [1]);
    const run = () => device.run(double.over(1, { values }));
    const calls = [values.read(), run(), values.read(), values.write([5]), values.read(), run(), values.read()];
    values.dispose();
    expect((await Promise.all(calls)).filter(Boolean).map(([value]) => value)).toEqual([1, 2, 5, 10]);
  });

  test('a disposed buffer refuses work, and can be disposed again', async () => {
    const device = await open();
    const values = device.buffer(i32, 1);
    values.dispose();
    values.dispose();
    for (const work of [() => values.read(), () => values.write([1]), () => device.run(double.over(1, { values }))])
      await expect(work()).rejects.toThrow('has been disposed');
  });

  test('new buffers hold zeros and leave their neighbours alone, as memory is freed and reused', async () => {
    const device = await open();
    const live = [];
    for (let k = 1; k <= 200; k++) {
      const length = (k * 7919) % 1500;
      const values = device.buffer(i32, length);
      expect((await values.read()).some(Boolean)).toBe(false);
      await values.write(new Int32Array(length).fill(k));
      live.push({ values, k });
      if (k % 3 !== 0) live.splice((k * 31) % live.length, 1)[0].values.dispose();
    }
    for (const { values, k } of live) expect((await values.read()).every((value) => value === k)).toBe(true);
  });

  test('each tile of a tile buffer has its own array', async () => {
    const tiles = (await open()).tileBuffer(i32, [2, 0, 3]);
    await tiles.tile(2).write([4, 5], 1);
    expect(tiles.lengths).toEqual([2, 0, 3]);
    const found = await Promise.all([0, 1, 2].map(async (k) => [...(await tiles.tile(k).read())]));
    expect(found).toEqual([[0, 0], [], [0, 4, 5]]);
  });

  test.each([
    [(d) => d.buffer(real, -1), "a buffer's length must be a whole number from 0"],
    [(d) => d.buffer(real, 1.5), 'not 1.5'],
    [(d) => d.buffer(real, 2 ** 31), 'not 2147483648'],
    [(d) => d.buffer(3, real), "a buffer's first argument must be a schema"],
    [(d) => d.buffer(real), 'contents must be an array or a typed array of numbers, not undefined'],
    [(d) => d.buffer(i32, new BigInt64Array(1)), 'not a BigInt64Array'],
    [(d) => d.buffer(real, [1, '2']), 'contents[1] must be a number, not the string "2"'],
    [(d) => d.buffer(u8, [256]), 'contents[0] must be a whole number from 0 to 255, not 256'],
    [(d) => d.buffer(u32, Int32Array.of(0, -1)), 'contents[1] must be a whole number from 0 to 4294967295, not -1'],
    [(d) => d.buffer(bool, Uint8Array.of(2)), 'must be true or false, not 2'],
    [(d) => d.buffer(vec3, [[1, 2, 3]]), 'contents[0] must be an object with x, y, z, not an array of 3'],
    [(d) => d.buffer(vec3, new Float32Array(4)), 'contents has 4 numbers, which is not a multiple of the 3'],
    [(d) => d.buffer(Grain, [{ ...grain(0), position: { x: 1, y: 2 } }]), 'contents[0].position.z must be a number'],
    [(d) => d.buffer(Grain, [{ ...grain(0), contacts: [] }]), 'contents[0].contacts must be an array of 2'],
    [(d) => d.buffer(i32, 2).write([1, 2], 1), 'cannot write 2 elements at offset 1: the buffer has length 2'],
    [(d) => d.buffer(Grain, 1).field('mass'), "there is no field 'mass'; the fields are: position, fixed, contacts"],
    [(d) => d.buffer(vec3, 2).read(new Float32Array(2)), 'has length 2, and must have 6'],
    [(d) => d.buffer(real, 2).read([0, 0]), 'the array to read into must be a typed array of numbers'],
    [(d) => d.tileBuffer(real, 4), 'a tile buffer needs an array with a length for each tile, not 4'],
    [(d) => d.tileBuffer(real, [1, 1]).tile(2), 'cannot take tile 2: the buffer has 2 tiles'],
  ])('bad input names its cause (%#)', async (use, message) => {
    await expect(open().then(use)).rejects.toThrow(message);
  });
});
