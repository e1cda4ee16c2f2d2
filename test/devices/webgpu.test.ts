import {
  any,
  array,
  atomic,
  bool,
  createDevice,
  f32,
  f64,
  i32,
  inOut,
  input,
  KernelError,
  kernel,
  output,
  real,
  repeat,
  repeatWhile,
  scatter,
  sequence,
  struct,
  sum,
  u8,
  u32,
  vec2,
  vec3,
  when,
} from 'tilework';
import { beforeEach, describe, expect, test, vi } from 'vitest';
import { onEveryDevice } from '../support/devices.ts';
import { openGpuDevice, readGpuBuffer, requireGpu } from '../support/gpu.ts';

const range = (length, value = (k) => k) => Array.from({ length }, (_, k) => value(k));

const add = kernel({ values: inOut(i32), amount: i32 }, (i, { values, amount }) => {
  'use kernel';
  values[i] += amount;
});

const isBelow = kernel({ values: input(i32), limit: i32, flag: any() }, (i, { values, limit, flag }) => {
  'use kernel';
  flag.add(values[i] < limit);
});

const Body = struct({ mass: real, position: vec3, look: struct({ at: vec2, shade: u8 }) });

const lift = kernel({ bodies: inOut(Body), by: real }, (i, { bodies, by }) => {
  'use kernel';
  bodies[i].position = bodies[i].position.add(vec3(0, 0, by));
});

const bodiesOf = (count) =>
  range(count, (k) => ({ mass: k, position: vec3(k, -k, 0), look: { at: vec2(k, 1), shade: k } }));

/** A device on a `GPUDevice` with the default limits. */
const openShared = async () => createDevice({ gpuDevice: await openGpuDevice() });

/** What strains a GPU's limits must also give the same on a CPU. */
onEveryDevice((open, kind) => {
  const openLimited = () => (kind === 'webgpu' ? openShared() : open());

  test('a kernel takes 20 buffers, of every access', async () => {
    const inputs = Object.freeze(range(9, (k) => `from${k}`));
    const outputs = Object.freeze(range(8, (k) => `to${k}`));
    const parameters = {
      ...Object.fromEntries([
        ...inputs.map((name) => [name, input(i32)]),
        ...outputs.map((name) => [name, inOut(i32)]),
      ]),
      reversed: scatter(u8),
      bins: atomic(f32),
      total: sum(i32),
    };
    const mix = kernel(parameters, (i, args) => {
      'use kernel';
      outputs.forEach((name, k) => {
        args[name][i] += args[inputs[k]][i] * args.from8[0];
      });
      args.reversed[199 - i] = i;
      args.bins[i % 3] += 0.5;
      args.total.add(i);
    });
    const device = await openLimited();
    const args = Object.fromEntries([
      ...inputs.map((name, k) => [
        name,
        device.buffer(
          i32,
          range(200 + k, (i) => i + k),
        ),
      ]),
      ...outputs.map((name) => [name, device.buffer(i32, 200)]),
    ]);
    Object.assign(args, {
      reversed: device.buffer(u8, 200),
      bins: device.buffer(f32, 3),
      total: device.buffer(i32, 1),
    });
    const launch = mix.over(200, args);
    await device.run(sequence(repeat(2, launch), when(device.buffer(bool, 1), launch)));
    for (const [k, name] of outputs.entries())
      expect([...(await args[name].read())]).toEqual(range(200, (i) => 16 * (i + k)));
    expect([...(await args.reversed.read())]).toEqual(range(200).reverse());
    expect([...(await args.bins.read()), ...(await args.total.read())]).toEqual([67, 67, 66, 19_900]);
  });

  test('a launch of 4,194,241 runs each invocation once', async () => {
    const count = 4_194_241;
    const mark = kernel({ values: inOut(u32) }, (i, { values }) => {
      'use kernel';
      values[i] += i + 1;
    });
    const device = await openLimited();
    const values = device.buffer(u32, count + 1);
    await device.run(when(device.buffer(bool, [true]), mark.over(count, { values })));
    const found = await values.read();
    expect([found.findIndex((value, i) => value !== i + 1), found[count]]).toEqual([count, 0]);
  });

  test('a sum spans the slices of a long launch', async () => {
    const count = kernel({ total: sum(i32) }, (i, { total }) => {
      'use kernel';
      total.add(i & 3);
    });
    const device = await openLimited();
    const total = device.buffer(i32, 1);
    await device.run(count.over(2 ** 20 + 4, { total }));
    expect((await total.read())[0]).toBe(1.5 * (2 ** 20 + 4));
  });

  test('one buffer is two atomics, and two tiles of one are read and written', async () => {
    const parameters = { a: atomic(i32), b: atomic(i32), from: input(i32), to: output(i32) };
    const both = kernel(parameters, (i, { a, b, from, to }) => {
      'use kernel';
      a[0] += 1;
      b[0] += 2;
      to[i] = from[i] + 1;
    });
    const device = await openLimited();
    const [count, tiles] = [device.buffer(i32, 1), device.tileBuffer(i32, [5, 5])];
    await tiles.tile(1).write(range(5));
    await device.run(both.over(5, { a: count, b: count, from: tiles.tile(1), to: tiles.tile(0) }));
    expect([...(await count.read()), ...(await tiles.tile(0).read())]).toEqual([15, 1, 2, 3, 4, 5]);
  });

  test('loops and branches that are longer than a batch go on where they were', async () => {
    const device = await openLimited();
    const [values, flag] = [device.buffer(i32, 1), device.buffer(bool, 1)];
    const below = (limit) => isBelow.over(1, { values, limit, flag });
    const step = (amount) => add.over(1, { values, amount });
    await device.run(
      sequence(
        when(flag, repeat(2 ** 40, step(1)), repeat(1500, step(2))),
        repeatWhile(below(3100), flag, step(1)),
        below(4000),
        when(flag, repeat(1500, step(1)), repeat(2 ** 40, step(1))),
      ),
    );
    expect((await values.read())[0]).toBe(4600);
  });
});

describe('the webgpu device', () => {
  beforeEach(requireGpu);

  test('decides loops and branches on the GPU, and reads back once', async () => {
    const device = await openShared();
    const [values, flag] = [device.buffer(i32, 1), device.buffer(bool, 1)];
    const program = repeat(
      100,
      sequence(
        isBelow.over(1, { values, limit: 30, flag }),
        when(flag, add.over(1, { values, amount: 1 }), add.over(1, { values, amount: 100 })),
      ),
    );
    const maps = vi.spyOn(Object.getPrototypeOf(values.gpuBuffer()), 'mapAsync');
    await device.run(program);
    expect(maps).toHaveBeenCalledTimes(1);
    maps.mockRestore();
    expect((await values.read())[0]).toBe(7030);
  });

  test('spreads a long run over submissions', async () => {
    const device = await openShared();
    const values = device.buffer(i32, 1);
    const submit = vi.spyOn(Object.getPrototypeOf(device.gpuDevice!.queue), 'submit');
    await device.run(repeat(2000, add.over(1, { values, amount: 1 })));
    expect(submit.mock.calls.length).toBeGreaterThan(4);
    submit.mockRestore();
  });

  test('a lost device rejects what is pending, and what follows', async () => {
    const device = await openShared();
    const values = device.buffer(i32, 1000);
    const endless = repeatWhile(sequence(), device.buffer(bool, [true]), add.over(1000, { values, amount: 1 }));
    await device.compile(endless);
    const pending = Promise.allSettled([device.run(endless), values.read(), values.write([1])]);
    setTimeout(() => device.gpuDevice!.destroy(), 20);
    const lost = expect.stringContaining('the GPU device was lost');
    expect((await pending).map(({ reason }) => reason?.message)).toEqual([lost, lost, lost]);
    expect(() => device.buffer(i32, 1)).toThrow('the GPU device was lost');
    await device.dispose();
  });

  test('f64 is an error, or a reason to take the next kind', async () => {
    await expect(createDevice({ kind: 'webgpu', precision: 'f64' })).rejects.toThrow('WebGPU has no f64');
    const next = await createDevice({ kind: ['webgpu', 'js'], precision: 'f64' });
    expect([next.kind, next.reason]).toEqual(['js', expect.stringContaining('WebGPU has no f64')]);
    const device = await openShared();
    expect(() => device.buffer(struct({ at: vec3.of(f64) }), 1)).toThrow('WebGPU has no f64');
    const fill = kernel({ to: output(real), value: f64 }, (i, { to, value }) => {
      'use kernel';
      to[i] = value;
    });
    const error = await device.run(fill.over(1, { to: device.buffer(real, 1), value: 1 })).catch((thrown) => thrown);
    expect(error).toBeInstanceOf(KernelError);
    expect(error.reason).toBe("'value' is declared with f64, and WebGPU has no f64");
  });

  test('what is too large for the limits is refused, and the device goes on', async () => {
    const device = await openShared();
    expect(() => device.buffer(real, 2 ** 26)).toThrow('one buffer of this GPU device holds 128 MiB');
    const values = device.buffer(i32, 1);
    const look = kernel({ values: output(i32), table: array(i32, 20_000) }, (i, { values, table }) => {
      'use kernel';
      values[i] = table[i];
    });
    await expect(device.run(look.over(1, { values, table: range(20_000) }))).rejects.toThrow(
      'Pass a large table as a buffer',
    );
    await device.run(add.over(1, { values, amount: 3 }));
    expect((await values.read())[0]).toBe(3);
  });

  test("a field's GPUBuffer is packed by element, and follows runs and writes", async () => {
    const device = await openShared();
    const gpuDevice = device.gpuDevice!;
    const bodies = device.buffer(Body, bodiesOf(3));
    const positions = bodies.field('position').gpuBuffer();
    const [places, shades] = (['at', 'shade'] as const).map((name) => bodies.field('look').field(name).gpuBuffer());
    const floats = async (buffer) => [...new Float32Array(await readGpuBuffer(gpuDevice, buffer))];
    await device.run(sequence());
    expect(await floats(places)).toEqual([0, 1, 1, 1, 2, 1]);
    expect([...new Uint32Array(await readGpuBuffer(gpuDevice, shades))]).toEqual([0, 1, 2]);
    await device.run(repeat(2, lift.over(3, { bodies, by: 2 })));
    expect(await floats(positions)).toEqual([0, -0, 4, 0, 1, -1, 4, 0, 2, -2, 4, 0]);
    await bodies.field('position').write([vec3(7, 8, 9)], 2);
    expect((await floats(positions)).slice(8)).toEqual([7, 8, 9, 0]);
    expect(bodies.field('position').gpuBuffer()).toBe(positions);
    expect(() => bodies.gpuBuffer()).toThrow('take one field');
  });

  test('a GPUBuffer ends with its last element, so that a renderer can count by its size', async () => {
    const device = await openShared();
    for (const length of [3, 1025]) expect(device.buffer(vec3, length).gpuBuffer().size).toBe(16 * length);
  });

  test("code that is never reached draws no warning from the GPU's compiler", async () => {
    const device = await openShared();
    const modules = vi.spyOn(device.gpuDevice, 'createShaderModule');
    const early = kernel({ values: inOut(i32), table: input(i32) }, (i, { values, table }) => {
      'use kernel';
      const pick = () => {
        let chosen = false;
        if (values[i] > 0) chosen = false;
        if (!chosen) return values[i];
        return table[i + 1];
      };
      values[i] = 1 + pick();
    });
    const values = device.buffer(i32, [1]);
    await device.run(early.over(1, { values, table: device.buffer(i32, 1) }));
    expect([...(await values.read())]).toEqual([2]);
    expect((await modules.mock.results[0].value.getCompilationInfo()).messages.map(({ message }) => message)).toEqual(
      [],
    );
  });

  test("disposing destroys every buffer, and leaves the user's GPUDevice working", async () => {
    const gpuDevice = await openGpuDevice();
    const created = vi.spyOn(Object.getPrototypeOf(gpuDevice), 'createBuffer');
    const device = await createDevice({ gpuDevice });
    const bodies = device.buffer(Body, bodiesOf(3));
    const destroyed = vi.spyOn(Object.getPrototypeOf(bodies.field('mass').gpuBuffer()), 'destroy');
    await device.run(lift.over(3, { bodies, by: 1 }));
    await device.dispose();
    expect(created.mock.results.filter(({ value }) => !destroyed.mock.contexts.includes(value))).toEqual([]);
    vi.restoreAllMocks();
    const again = await createDevice({ gpuDevice });
    expect([again.kind, ...(await again.buffer(i32, [5]).read())]).toEqual(['webgpu', 5]);
  });

  test('a GPUDevice or a GPUBuffer in the wrong place names its cause', async () => {
    await expect(createDevice({ gpuDevice: {} as never })).rejects.toThrow('adapter.requestDevice()');
    await expect(createDevice({ kind: 'wasm', gpuDevice: await openGpuDevice() })).rejects.toThrow(
      'only the webgpu kind',
    );
    const device = await createDevice({ kind: 'js' });
    expect(() => device.buffer(real, 1).gpuBuffer()).toThrow("only a buffer of a 'webgpu' device has a GPUBuffer");
  });
});
