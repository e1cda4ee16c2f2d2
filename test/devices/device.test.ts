import { bool, createDevice, i32, inOut, kernel, real, repeat, repeatWhile, scatter, sequence, u8 } from 'tilework';
import { vertex } from 'tilework/tiles';
import { expect, test } from 'vitest';
import { CPU_KINDS, onEveryDevice } from '../support/devices.ts';

const add = kernel({ values: inOut(real), amount: real }, (i, { values, amount }) => {
  'use kernel';
  values[i] += amount;
});

/** It ends only for a negative step. */
const spin = (_i, { values, step }) => {
  'use kernel';
  let x = 0;
  while (x >= 0) x += step;
  values[0] = x;
};

async function expectAbort(device, program) {
  await device.compile(program);
  const signal = AbortSignal.timeout(50);
  const error = await device.run(program, { signal }).catch((thrown) => thrown);
  expect([error.name, error]).toEqual(['TimeoutError', signal.reason]);
  const values = device.buffer(real, 1000);
  await device.run(add.over(1000, { values, amount: 2 }));
  expect(new Set(await values.read())).toEqual(new Set([2]));
}

onEveryDevice((open, kind) => {
  const hasWorkers = kind === 'wasm' || kind === 'native';

  test('a device says what it is', async () => {
    expect(await open({ threads: 3 })).toMatchObject({ kind, precision: 'mixed', threads: hasWorkers ? 3 : 1 });
  });

  test('another over compiles nothing', async () => {
    let reads = 0;
    // The compiler reads a captured constant, and in a branch that is never taken, nothing else does.
    const constants = Object.freeze({
      get limit() {
        return ++reads;
      },
    });
    const clamp = kernel({ values: inOut(real), amount: real }, (i, { values, amount }) => {
      'use kernel';
      values[i] = amount < 0 ? constants.limit : amount;
    });
    const device = await open();
    await device.compile(clamp.over(1, { values: device.buffer(real, 1), amount: 1 }));
    const compiled = reads;
    const values = device.buffer(real, 300);
    await device.run(clamp.over(300, { values, amount: 5 }));
    expect(compiled).toBeGreaterThan(0);
    expect([reads, (await values.read())[299]]).toEqual([compiled, 5]);
  });

  test('a signal stops an endless repeatWhile, and the device goes on', async () => {
    const device = await open();
    const body = add.over(500, { values: device.buffer(real, 500), amount: 1 });
    await expectAbort(device, repeatWhile(sequence(), device.buffer(bool, [true]), body));
  });

  test('a signal stops a loop that launches nothing', async () => {
    await expectAbort(await open(), repeat(2 ** 50, sequence()));
  });

  // On js and on a GPU nothing interrupts an invocation, so only the gaps between them can serve.
  test.each([kernel, vertex])(
    'a signal stops a launch that would not end, and the device goes on (%#)',
    async (define) => {
      const device = await open();
      const endless = define({ values: scatter(real), step: real }, spin);
      const [count, step] = hasWorkers ? [1000, 0] : [define === vertex && kind === 'webgpu' ? 5e7 : 2e9, -1];
      await expectAbort(device, endless.over(count, { values: device.buffer(real, 1), step }));
    },
  );

  test('a run whose signal has fired does nothing', async () => {
    const device = await open();
    const values = device.buffer(real, 1);
    const signal = AbortSignal.abort(new Error('too late'));
    await expect(device.run(add.over(1, { values, amount: 1 }), { signal })).rejects.toThrow('too late');
    expect([...(await values.read())]).toEqual([0]);
  });

  test('buffers can be made while a program runs', async () => {
    const device = await open();
    const values = device.buffer(real, 300);
    const program = repeat(1000, add.over(300, { values, amount: 1 }));
    await device.compile(program);
    const running = device.run(program);
    await new Promise(setImmediate);
    const late = device.buffer(real, 4e6);
    await Promise.all([running, device.run(add.over(300, { values: late, amount: 1 }))]);
    expect([(await values.read())[299], (await late.read())[299]]).toEqual([1000, 1]);
  });

  test("a device refuses another's buffers", async () => {
    const values = (await open({ threads: 3 })).buffer(real, 1);
    await expect((await open()).run(add.over(1, { values, amount: 1 }))).rejects.toThrow('a buffer of another device');
  });

  test('dispose finishes queued work, and refuses more', async () => {
    const device = await createDevice({ kind, threads: 2 });
    const values = device.buffer(real, 1);
    const program = add.over(1, { values, amount: 4 });
    const [, found] = await Promise.all([device.run(program), values.read(), device.dispose(), device.dispose()]);
    expect([...found]).toEqual([4]);
    await expect(device.run(program)).rejects.toThrow('this device has been disposed');
    await expect(values.read()).rejects.toThrow('this device has been disposed');
    expect(() => device.buffer(real, 1)).toThrow('this device has been disposed');
  });
});

onEveryDevice((_, kind) => {
  test('a buffer works beyond 2 GiB of memory', async () => {
    const device = await createDevice({ kind, threads: 2 });
    // Pages that are never touched take no memory.
    const filler = [device.buffer(u8, 1.2e9), device.buffer(u8, 1.2e9)];
    const values = device.buffer(real, Array(300).fill(1));
    const total = device.buffer(i32, 1);
    const poke = kernel({ bytes: scatter(u8), total: inOut(i32), at: i32 }, (i, { bytes, total, at }) => {
      'use kernel';
      bytes[at + i] = 7;
      total[i] = bytes[bytes.length - 1];
    });
    await device.run(
      sequence(add.over(300, { values, amount: 2 }), poke.over(1, { bytes: filler[1], total, at: 1.2e9 - 1 })),
    );
    expect([new Set(await values.read()), (await total.read())[0], filler.length]).toEqual([new Set([3]), 7, 2]);
    await device.dispose();
  });
}, CPU_KINDS);

test.each([
  [{ kind: 'cuda' }, 'not the string "cuda"'],
  [{ precision: 'f32' }, "a device's precision must be one of mixed, f64"],
  [{ threads: 0 }, 'threads must be a whole number from 1 to 256, not 0'],
])('bad options name their cause (%#)', async (options, message) => {
  await expect(createDevice(options)).rejects.toThrow(message);
});
