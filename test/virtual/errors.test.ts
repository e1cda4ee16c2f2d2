import {
  array,
  atomic,
  copy,
  createDevice,
  defineInterface,
  f64,
  i32,
  input,
  kernel,
  list,
  method,
  output,
  real,
  struct,
  sum,
  type Vec3,
  VirtualObjectCache,
  vec3,
} from 'tilework';
import { describe, expect, test } from 'vitest';
import { onEveryDevice } from '../support/devices.ts';
import { POINTS, Scaled, Springs, Steady, Sum, sample, samplerOf, steady, Vortex, vortex, Wind } from './winds.ts';

const Other = defineInterface({ at: method([vec3], vec3) }, { name: 'Wind' });

class Stranger extends Other.implement({}) {
  at(p: Vec3): Vec3 {
    'use kernel';
    return p;
  }
}

const center = vec3(0, 0, 0);
const chain = (depth: number, inner = vortex()) =>
  depth === 1 ? inner : new Scaled({ inner: chain(depth - 1, inner), factor: 1 });

describe('on the host', () => {
  class Silent extends Wind.implement({}) {}
  class Arrow extends Wind.implement({}) {
    at = (p: Vec3) => p;
  }
  class Greedy extends Wind.implement({}) {
    at(p: Vec3, time: number): Vec3 {
      return p.mul(time);
    }
  }
  const body = () => {
    'use kernel';
  };

  test.for([
    [() => new Silent(), "Silent has no method 'at', which Wind requires"],
    [() => new Arrow(), 'and not as a field'],
    [() => new Greedy(), 'Greedy.at takes 2 arguments, and Wind gives it 1'],
    [() => Wind.implement({ label: String }), "field 'label' must be a schema"],
    [() => Wind.implement({ speed: real }), "a field cannot be named 'speed'"],
    [() => new Vortex({ center }), "new Vortex takes { center, strength }, and 'strength' is missing"],
    [() => new Vortex({ center, strength: 1, strenght: 2 }), "and has no field 'strenght'"],
    [() => new Vortex({ center, strength: () => 1 }), 'Vortex.strength must be a number, not a function'],
    [
      () => new Vortex({ center: [0, 0, 0], strength: 1 }),
      'Vortex.center must be an object with x, y, z, not an array',
    ],
    [
      () => new Springs({ anchors: [{ position: center }] }),
      'Springs.anchors[0].stiffness must be a number, not undefined',
    ],
    [() => new Sum({ parts: new Set() }), 'Sum.parts must be an array, not an object'],
    [
      () => new Sum({ parts: [{ at: (p) => p }] }),
      'Sum.parts[0] must be an object whose class extends Wind.implement(...)',
    ],
    [() => new Scaled({ inner: new Stranger(), factor: 1 }), 'not an object of Stranger, which implements another'],
    [() => chain(17), 'objects nest at most 16 deep, and Scaled.inner.inner'],
    [() => [chain(14)].map((shared) => new Sum({ parts: [shared, chain(3, shared)] })), 'objects nest at most 16 deep'],
    [() => defineInterface({ at: vec3 }), "the interface's 'at' must come from method(args, result)"],
    [() => defineInterface({ resetDevices: method([]) }), "a method cannot be named 'resetDevices'"],
    [() => method(vec3, vec3), "method takes an array of its arguments' schemas"],
    [() => method([], real, { default: 1 }), "a method's default must be a kernel function"],
    [() => list(array(vec3, 200)), "a list's entry holds at most 512 numbers, not 600"],
    [() => kernel({ all: struct({ winds: list(Wind) }) }, body), "the parameter 'all' holds a list(...)"],
    [() => atomic(Wind), 'atomic(...) takes real'],
    [() => sum(Wind), 'sum(...) takes real'],
    [() => new VirtualObjectCache().bind({}), 'bind takes an object whose class implements an interface'],
    [() => vortex().resetDevices(['cuda']), 'an array of devices or of the kinds js, wasm, native, webgpu'],
    [() => vortex().prepareForExecution('wasm'), 'a virtual object needs a device, not the string "wasm"'],
  ])('%#: $1', ([act, message]) => {
    expect(act).toThrow(message);
  });

  test('an object that many paths lead to is copied once', async () => {
    let wind = new Sum({ parts: [] });
    for (let depth = 1; depth < 16; depth++) wind = new Sum({ parts: Array(50).fill(wind) });
    expect(wind.prepareForExecution(await createDevice({ kind: 'js' })).state.live).toBe(true);
  });

  test('buffers refuse what is no object of their interface', async () => {
    const device = await createDevice({ kind: 'js' });
    const all = device.buffer(Wind, [vortex()]);
    expect(() => device.buffer(Wind, [vortex(), null])).toThrow('contents[1] must be an object whose class extends');
    expect(() => device.buffer(Wind, new Int32Array(2))).toThrow('a typed array cannot hold objects');
    await expect(all.read(new Int32Array(2))).rejects.toThrow('a typed array cannot hold objects');
    expect(() => device.buffer(list(real), 1)).toThrow('this buffer holds a list(...)');
    expect(() => copy(all, device.buffer(Wind, 1))).toThrow('cannot copy a buffer of objects');
    expect(() => kernel({ all: input(Other) }, body).over(1, { all })).toThrow("'all' is declared to hold");
    expect(() => samplerOf(device, new Stranger())).toThrow('the argument wind must be an object whose class extends');
  });

  test('a change that cannot be copied stops the run, and the next run recovers', async () => {
    const device = await createDevice({ kind: 'js' });
    const inner = new Scaled({ inner: steady(), factor: 1 });
    const wind = new Sum({ parts: [inner] });
    const run = samplerOf(device, wind);
    await run();
    inner.inner = wind;
    await expect(run()).rejects.toThrow('Sum.parts[0].inner is the Sum that holds it: an object cannot contain itself');
    inner.inner = Object.assign(steady(), { at: (p) => p });
    await expect(run()).rejects.toThrow("Sum.parts[0].inner has its own 'at'");
    [inner.inner, inner.factor] = [steady(), '2'];
    await expect(run()).rejects.toThrow('Sum.parts[0].factor must be a number, not the string "2"');
    inner.factor = 2;
    expect((await run())[0]).toEqual(vec3(2, 4, 6));
  });
});

describe('the compiler refuses', () => {
  class Faulty extends Steady {
    gain = 2;
    #secret = 3;

    get doubled(): number {
      return 2 * this.gain;
    }

    readsSecret(): number {
      'use kernel';
      return this.#secret;
    }
  }
  const withMethod = (at) => {
    class Custom extends Faulty {}
    Custom.prototype.at = at;
    return new Custom({ velocity: center });
  };

  test.for([
    [
      function (p) {
        'use kernel';
        return p.mul(this.gain);
      },
      "cannot read this.gain: 'gain' is not among the fields of Custom, so it stays on the host",
    ],
    [
      function (p) {
        'use kernel';
        return p.mul(this.doubled);
      },
      "'doubled' is not among the fields of Custom",
    ],
    [
      function (p) {
        'use kernel';
        return p.mul(this.readsSecret());
      },
      'cannot use #secret: a private member stays on the host',
    ],
    [
      function (p) {
        'use kernel';
        return p.x;
      },
      'Custom.at must give vec3, and gives a number',
    ],
    [
      function (p) {
        'use kernel';
        return { x: p.x, y: 0, z: 0 };
      },
      'Custom.at must give vec3, and gives an object',
    ],
    [
      function (p) {
        'use kernel';
        if (p.x > 0) return p;
      },
      'Custom.at must give vec3, and gives nothing on some path',
    ],
    [
      function (p) {
        'use kernel';
        this.velocity = p;
        return p;
      },
      'cannot change this: a kernel only reads an object',
    ],
    [
      function (p) {
        'use kernel';
        return p.x > 0 ? this.at(p.sub(1)) : p;
      },
      'kernels cannot use recursion',
    ],
    [(p) => p, 'cannot call Custom.at: it is not a kernel function'],
  ])('a method: $1', async ([at, reason]) => {
    const run = samplerOf(await createDevice({ kind: 'js' }), withMethod(at));
    await expect(run()).rejects.toMatchObject({
      reason: expect.stringContaining(reason),
      file: expect.stringMatching(/test.virtual/),
    });
  });

  test('a class, and compiles the rest once that has gone', async () => {
    const device = await createDevice({ kind: 'js' });
    const wind = new Sum({ parts: [steady(), withMethod((p) => p)] });
    const run = samplerOf(device, wind);
    await expect(run()).rejects.toThrow('it is not a kernel function');
    wind.parts.pop();
    expect((await run())[0]).toEqual(vec3(1, 2, 3));
  });

  const captured = vortex();

  test.for([
    [
      (_, { wind }) => {
        'use kernel';
        return wind.strength;
      },
      "wind has no 'strength' in a kernel: its interface has only at, speed",
    ],
    [
      (_, { wind }) => {
        'use kernel';
        wind.at();
      },
      'at takes 1 arguments, not 0',
    ],
    [
      (i, { wind }) => {
        'use kernel';
        wind.at(i);
      },
      'argument 1 of at must be vec3, not a number',
    ],
    [
      (_, { wind: { at } }) => {
        'use kernel';
        at(center);
      },
      'at has been taken from its object',
    ],
    [
      (i, { wind, all }) => {
        'use kernel';
        all[i] = wind;
      },
      'cannot store an object in all',
    ],
    [
      (_, { wind }) => {
        'use kernel';
        return { ...wind };
      },
      'cannot take wind apart',
    ],
    [
      () => {
        'use kernel';
        captured.at(center);
      },
      'cannot capture captured',
    ],
  ])('a kernel: $1', async ([body, reason]) => {
    const device = await createDevice({ kind: 'js' });
    const program = kernel({ wind: Wind, all: output(Wind) }, body).over(1, {
      wind: vortex(),
      all: device.buffer(Wind, 1),
    });
    await expect(device.run(program)).rejects.toThrow(reason);
  });
});

onEveryDevice((open, kind) => {
  test('a call on an element that was never written stops the run, unless its lane is off', async () => {
    const some = kernel({ all: input(Wind), count: i32, found: output(real) }, (i, { all, count, found }) => {
      'use kernel';
      if (i < count) found[i] = all[i].at(center).x;
    });
    const device = await open();
    const [all, found] = [device.buffer(Wind, 20), device.buffer(real, 20)];
    const run = (count: number) => device.run(some.over(20, { all, count, found }));
    const failure = /errors\.test\.ts:\d+:\d+: cannot call at: no object has been written to this element/;
    await expect(run(1)).rejects.toThrow(failure);
    await all.write([steady(4), steady(5)]);
    await run(2);
    expect([...(await found.read()).subarray(0, 3)]).toEqual([4, 5, 0]);
    await expect(run(3)).rejects.toThrow(failure);
  });

  test("an index past a list's end stops the run at its line", async () => {
    class Third extends Wind.implement({ parts: list(Wind) }) {
      at(p: Vec3): Vec3 {
        'use kernel';
        return p.x > 5 ? this.parts[0].at(p) : this.parts[2].at(p);
      }
    }
    const run = samplerOf(await open(), new Third({ parts: [steady(), steady()] }));
    await expect(run()).rejects.toThrow('index 2 is out of range for this.parts, which has length 2');
  });

  if (kind === 'webgpu')
    test('an f64 field is refused', async () => {
      class Precise extends Wind.implement({ scale: f64 }) {
        at(p: Vec3): Vec3 {
          'use kernel';
          return p.mul(this.scale);
        }
      }
      const device = await open();
      const [points, winds] = [device.buffer(vec3, POINTS), device.buffer(vec3, 1)];
      await expect(device.run(sample.over(1, { wind: new Precise({ scale: 1 }), points, winds }))).rejects.toThrow(
        'Precise.scale is declared as f64, and WebGPU has no f64',
      );
    });
});
