import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import { createDevice, type Device, input, kernel, output, real, struct, VirtualObjectCache, vec3 } from 'tilework';
import { afterEach, expect, test, vi } from 'vitest';
import { fingerprintOf } from '#src/data/image';
import { QueuedStore } from '#src/devices/store';
import { Context } from '#src/compiler/syntax/context';
import { onEveryDevice } from '../support/devices.ts';
import {
  createSample,
  expectNear,
  onHost,
  POINTS,
  Scaled,
  Springs,
  Sum,
  samplerOf,
  steady,
  Vortex,
  vortex,
  Wind,
} from './winds.ts';

afterEach(() => {
  vi.restoreAllMocks();
});

/** Gives what has happened since its last call, leaving out what has not. */
function counterOf({ transfer }: Device): () => Record<string, number> {
  const [create, update, cleanup] = (['create', 'update', 'cleanup'] as const).map((name) => vi.spyOn(transfer, name));
  const lowering = vi.spyOn(Context.prototype, 'call');
  return () => {
    const counts = {
      creates: create.mock.calls.length,
      updates: update.mock.calls.length,
      cleanups: cleanup.mock.calls.length,
      // The front end's passes over one kernel share their variables.
      compiles: new Set(lowering.mock.contexts.filter(({ heap }) => heap).map(({ variables }) => variables)).size,
    };
    for (const spy of [create, update, cleanup, lowering]) spy.mockClear();
    return Object.fromEntries(Object.entries(counts).filter(([, count]) => count > 0));
  };
}

onEveryDevice((_, kind) => {
  /** A device of the test's own, on which no other test's objects are collected. */
  const open = async ({ onTestFinished }): Promise<Device> => {
    const device = await createDevice({ kind, threads: 1 });
    onTestFinished(() => device.dispose());
    return device;
  };

  test('a change costs one update and no compile, and no change costs nothing', async (context) => {
    const device = await open(context);
    const counts = counterOf(device);
    const [deep, springs] = [vortex(), new Springs({ anchors: [{ position: vec3(1, 1, 1), stiffness: 2 }] })];
    const wind = new Sum({ parts: [new Scaled({ inner: deep, factor: 2 }), springs] });
    const run = samplerOf(device, wind, createSample());
    expectNear(await run(), onHost(wind));
    expect(counts()).toEqual({ creates: 1, compiles: 1 });

    const writes = vi.spyOn(QueuedStore.prototype, 'write');
    deep.strength = 2;
    await run();
    expect([counts(), writes.mock.calls.length]).toEqual([{}, 0]);

    for (const change of [
      () => (deep.strength = -1),
      () => (deep.center = vec3(3, 2, 1)),
      () => (springs.anchors[0].stiffness = 5),
      // This outgrows the heap.
      () =>
        springs.anchors.push(...Array.from({ length: 700 }, (_, k) => ({ position: POINTS[0], stiffness: k ? 0 : 1 }))),
      () => (springs.anchors = []),
      () => (wind.parts = [...wind.parts, Wind.of(new Scaled({ inner: vortex(9), factor: -1 }))]),
      () => wind.parts.splice(1, 1),
    ]) {
      const before = fingerprintOf(wind);
      change();
      expectNear(await run(), onHost(wind));
      expect(counts()).toEqual({ updates: 1 });
      expect(fingerprintOf(wind)).not.toBe(before);
    }

    wind.parts.push(Wind.of(steady()));
    expectNear(await run(), onHost(wind));
    expect(counts()).toEqual({ updates: 1, compiles: 1 });
    await device.dispose();
    expect(counts()).toEqual({ cleanups: 1 });
  });

  test('in a buffer, only the changed object is updated, and only a new class compiles', async (context) => {
    const device = await open(context);
    const counts = counterOf(device);
    const speeds = kernel({ all: input(Wind), found: output(real) }, (i, { all, found }) => {
      'use kernel';
      found[i] = all[i].at(vec3(1.5, 0.25, 0)).y;
    });
    const [first, second] = [vortex(1), vortex(2)];
    const [all, found] = [device.buffer(Wind, [first, second, first]), device.buffer(real, 3)];
    const run = () =>
      device.run(speeds.over(3, { all, found })).then(async () => [[...(await found.read())], counts()]);
    expect(await run()).toEqual([[1, 2, 1], { creates: 2, compiles: 1 }]);
    first.strength = 4;
    expect(await run()).toEqual([[4, 2, 4], { updates: 1 }]);
    await all.write([steady()], 2);
    expect(await run()).toEqual([[4, 2, 2], { creates: 1, compiles: 1 }]);

    // Another object takes the memory that `first` had, and the buffer must follow `first` to its new place.
    first.resetDevices([]);
    const other = vortex(7).prepareForExecution(device);
    await expect(run()).rejects.toThrow(`this ${kind} device is not among those that the Vortex is bound for: none`);
    first.resetDevices([kind]);
    expect(await run()).toEqual([[4, 2, 2], { cleanups: 1, creates: 2 }]);
    expect(other.state.live).toBe(true);
  });

  test('each queued run sees the fields as they were at its call', async (context) => {
    const device = await open(context);
    const wind = vortex(1);
    const runs = [1, 2, 3].map((strength) => {
      wind.strength = strength;
      return samplerOf(device, wind)();
    });
    for (const [k, run] of runs.entries()) expectNear(await run, onHost(vortex(k + 1)));
  });

  test('a cache holds a state back until it is asked to update', async (context) => {
    const device = await open(context);
    const counts = counterOf(device);
    const inner = vortex();
    const target = new Scaled({ inner, factor: 2 });
    const cache = new VirtualObjectCache();
    expect(cache.valid).toBe(false);
    cache.bind(target, [device]);
    expect([cache.valid, counts()]).toEqual([true, {}]);
    const old = onHost(target);
    const object = cache.getVirtualObject(device, false);
    expect(counts()).toEqual({ creates: 1 });

    inner.strength = 5;
    expectNear(await samplerOf(device, target)(), onHost(target));
    counts();
    expect(cache.getVirtualObject(device, false)).toBe(object);
    const run = samplerOf(device, object);
    expectNear(await run(), old);
    expect(counts()).toEqual({});

    for (const update of [true, true]) expect(cache.getVirtualObject(device, update)).toBe(object);
    expectNear(await run(), onHost(target));
    expect(counts()).toEqual({ updates: 1 });

    cache.reset();
    expect([cache.valid, counts()]).toEqual([false, { cleanups: 1 }]);
    expect(() => cache.getVirtualObject(device, true)).toThrow('this cache has been reset, or was never bound');
    await expect(run()).rejects.toThrow('this program uses a virtual object whose cache has been reset');
  });

  test('one object serves two devices at once', async (context) => {
    const [device, other] = [await open(context), await createDevice({ kind: 'wasm', threads: 1, precision: 'f64' })];
    const wind = vortex();
    const runs = [device, other].map((one) => samplerOf(one, wind));
    const check = async () => {
      for (const found of await Promise.all(runs.map((run) => run()))) expectNear(found, onHost(wind));
    };
    await check();
    const [counts, otherUpdates] = [counterOf(device), vi.spyOn(other.transfer, 'update')];
    wind.strength = 0.1;
    await check();
    expect([counts(), otherUpdates.mock.calls.length]).toEqual([{ updates: 1 }, 1]);
    await expect(samplerOf(device, wind.prepareForExecution(other))()).rejects.toThrow(
      'a virtual object of another device',
    );
    await other.dispose();
    expect(() => wind.prepareForExecution(other)).toThrow('this device has been disposed');
    expectNear(await runs[0](), onHost(wind));
    expect(counts()).toEqual({});
  });

  test('a subclass that redeclares a field, or makes it an accessor, never goes stale', async (context) => {
    const device = await open(context);
    class Strong extends Vortex {
      override strength = 8;
    }
    class Cleared extends Vortex {
      override strength!: number;
    }
    const gust = { strength: 1 };
    const following = Object.defineProperty(vortex(), 'strength', { get: () => gust.strength });
    const fields = { center: vec3(0, 0, 0), strength: 1 };
    const strong = new Strong(fields);
    const wind = new Sum({ parts: [strong, following] });
    const run = samplerOf(device, wind);
    expectNear(await run(), onHost(wind));
    [strong.strength, gust.strength] = [3, -9];
    expectNear(await run(), onHost(wind));
    await expect(samplerOf(device, new Cleared(fields))()).rejects.toThrow(
      /^Cleared\.strength is undefined.*`declare`/,
    );
  });
});

test('the state of an object that is collected is cleaned up', async () => {
  setFlagsFromString('--expose-gc');
  const collect = runInNewContext('gc');
  const device = await createDevice({ kind: 'js' });
  const { state } = vortex().prepareForExecution(device);
  const kept = device.buffer(struct({ wind: Wind }), [{ wind: vortex() }]);
  const keptState = (await kept.read())[0].wind.prepareForExecution(device).state;
  await vi.waitFor(() => {
    collect();
    expect(state.live).toBe(false);
  });
  expect([keptState.live, kept.length]).toEqual([true, 1]);
});
