import {
  array,
  bool,
  defineInterface,
  f64,
  i32,
  inOut,
  input,
  kernel,
  list,
  method,
  output,
  real,
  struct,
  u8,
  u32,
  type Vec3,
  vec3,
} from 'tilework';
import { forLanes, local, vertex } from 'tilework/tiles';
import { expect, test } from 'vitest';
import { onEveryDevice } from '../support/devices.ts';
import {
  expectNear,
  onHost,
  POINTS,
  Scaled,
  Springs,
  Steady,
  Sum,
  samplerOf,
  steady,
  Vortex,
  vortex,
  Wind,
} from './winds.ts';

const springs = (count: number) =>
  new Springs({ anchors: POINTS.slice(0, count).map((position, k) => ({ position, stiffness: k + 1 })) });

const nested = () =>
  new Sum({
    parts: [
      vortex(),
      new Scaled({ inner: new Sum({ parts: [steady(), new Sum({ parts: [vortex(-1), springs(3)] })] }), factor: 0.5 }),
      new Sum({ parts: [] }),
      springs(0),
    ],
  });

const eachOwn = kernel({ all: input(Wind), points: input(vec3), winds: output(vec3) }, (i, { all, points, winds }) => {
  'use kernel';
  winds[i] = all[i].at(points[i]);
});

onEveryDevice((open, kind) => {
  test('code that was compiled for more classes gives the same bits', async () => {
    const add = kernel({ winds: array(Wind, 2), sums: output(vec3) }, (i, { winds, sums }) => {
      'use kernel';
      const point = vec3(i, 1, 2).div(7);
      sums[i] = winds[0].at(point).add(point);
    });
    const scaled = new Scaled({ inner: vortex(), factor: 0.3 });
    const lastOf = async (...runs) => {
      const device = await open();
      const sums = device.buffer(vec3, 99);
      for (const winds of runs) await device.run(add.over(99, { winds, sums }));
      return sums.read();
    };
    expect(await lastOf([scaled, steady()], [scaled, scaled])).toEqual(await lastOf([scaled, scaled]));
  });

  test('an argument runs the methods of its class', async () => {
    const device = await open();
    for (const wind of [vortex(), steady()]) expectNear(await samplerOf(device, wind)(), onHost(wind));
  });

  test('a sum inside a sum works, with empty lists too', async () => {
    const wind = nested();
    expectNear(await samplerOf(await open(), wind)(), onHost(wind));
  });

  test('each lane may hold another class, and a new class can be written in', async () => {
    const device = await open();
    const makers = [steady, vortex, (k: number) => springs(k % 5)];
    // The first vectors hold one class, and the later ones all three.
    const objects: (Steady | Vortex | Springs | Scaled)[] = POINTS.map((_, k) => makers[k < 16 ? 1 : k % 3](k));
    const [all, winds] = [device.buffer(Wind, objects), device.buffer(vec3, POINTS.length)];
    const program = eachOwn.over(POINTS.length, { all, points: device.buffer(vec3, POINTS), winds });
    const check = async () => {
      await device.run(program);
      expectNear(
        await winds.read(),
        objects.map((wind, k) => wind.at(POINTS[k])),
      );
      for (const [k, read] of (await all.read()).entries()) expect(read).toBe(objects[k]);
    };
    await check();
    objects[20] = new Scaled({ inner: objects[3], factor: 3 });
    await all.write([objects[20]], 20);
    (objects[3] as Vortex).strength = -7;
    await check();
  });

  test('a loop can choose an object, and call a default or an override on it', async () => {
    class Calm extends Steady {
      speed(): number {
        'use kernel';
        return 1.25;
      }
    }
    const fastest = kernel(
      { all: input(Wind), points: input(vec3), winds: output(vec3), kinds: output(bool) },
      (i, { all, points, winds, kinds }) => {
        'use kernel';
        let best = all[0];
        for (const wind of all) if (wind.speed(points[i]) > best.speed(points[i])) best = wind;
        winds[i] = best.at(points[i]);
        kinds[i] = best instanceof Steady;
      },
    );
    const device = await open();
    const objects = [vortex(1), new Calm({ velocity: vec3(9, 9, 9) }), vortex(3)].map((wind) => Wind.of(wind));
    const [winds, kinds] = [device.buffer(vec3, POINTS.length), device.buffer(bool, POINTS.length)];
    const [all, points] = [device.buffer(Wind, objects), device.buffer(vec3, POINTS)];
    await device.run(fastest.over(POINTS.length, { all, points, winds, kinds }));
    const best = POINTS.map((p) => objects.reduce((a, b) => (b.speed(p) > a.speed(p) ? b : a)));
    expect(new Set(best).size).toBe(2);
    expectNear(
      await winds.read(),
      best.map((wind, k) => wind.at(POINTS[k])),
    );
    expect([...(await kinds.read())]).toEqual(best.map((wind) => Number(wind instanceof Steady)));
  });

  test('subclasses have super, helper methods and members of the host', async () => {
    class Lifted extends Vortex {
      label = 'lifted';

      override at(p: Vec3): Vec3 {
        'use kernel';
        return super.at(p).add(this.lift(p));
      }

      lift(p: Vec3): Vec3 {
        'use kernel';
        return vec3(0, 0, this.strength * p.z);
      }
    }
    class Doubled extends Lifted {
      override at(p: Vec3): Vec3 {
        'use kernel';
        return [p].map((q) => super.at(q))[0].mul(2);
      }

      override lift(p: Vec3): Vec3 {
        'use kernel';
        return super.lift(p).negate();
      }
    }
    const wind = new Doubled({ center: { x: 1, y: 0, z: 0 }, strength: 3 });
    expectNear(await samplerOf(await open(), wind)(), onHost(wind));
  });

  test('objects stand in structs and arrays, in a vertex too', async () => {
    const Weather = struct({ scale: real, winds: array(Wind, 2), gust: struct({ wind: Wind }) });
    const blow = vertex({ weather: Weather, own: local(Wind), points: local(vec3) }, (_, { weather, own, points }) => {
      'use kernel';
      forLanes(points.length, (k) => {
        const p = points[k];
        points[k] = weather.winds[k & 1].at(p).add(weather.gust.wind.at(p)).add(own[0].at(p)).mul(weather.scale);
      });
    });
    const device = await open();
    const weather = { scale: 2, winds: [steady(), vortex()], gust: { wind: springs(2) } };
    const owners = [vortex(5), steady(4)];
    const [own, points] = [device.tileBuffer(Wind, [1, 1]), device.tileBuffer(vec3, [POINTS.length, POINTS.length])];
    for (const tile of [0, 1])
      await Promise.all([own.tile(tile).write([owners[tile]]), points.tile(tile).write(POINTS)]);
    await device.run(blow.over(2, { weather, own, points }));
    for (const tile of [0, 1]) {
      const expected = POINTS.map((p, k) =>
        weather.winds[k & 1].at(p).add(weather.gust.wind.at(p)).add(owners[tile].at(p)).mul(2),
      );
      expectNear(await points.tile(tile).read(), expected);
    }
  });

  test("a buffer's struct keeps its object while a kernel changes its other fields", async () => {
    const Leaf = struct({ position: vec3, wind: Wind });
    const drift = kernel({ leaves: inOut(Leaf) }, (i, { leaves }) => {
      'use kernel';
      leaves[i].position = leaves[i].wind.at(leaves[i].position);
    });
    const device = await open();
    const winds = [steady(), vortex()];
    const leaves = device.buffer(
      Leaf,
      POINTS.map((position, k) => ({ position, wind: winds[k % 2] })),
    );
    await device.run(drift.over(leaves.length, { leaves }));
    await leaves.field('wind').write([winds[1]]);
    await device.run(drift.over(leaves.length, { leaves }));
    const after = await leaves.read();
    const second = POINTS.map((_, k) => winds[k === 0 ? 1 : k % 2]);
    expectNear(
      after.map(({ position }) => position),
      POINTS.map((p, k) => second[k].at(winds[k % 2].at(p))),
    );
    expect(after.map(({ wind }) => wind)).toEqual(second);
  });

  test('a method can take a function, and give nothing', async () => {
    const Numbers = defineInterface({ each: method([method([i32])]) });
    class Range extends Numbers.implement({ end: i32 }) {
      each(visit: (n: number) => void): void {
        'use kernel';
        for (let n = 0; n < this.end; n++) visit(n);
      }
    }
    class Joined extends Numbers.implement({ parts: list(Numbers) }) {
      each(visit: (n: number) => void): void {
        'use kernel';
        for (const part of this.parts) part.each((n) => visit(10 * n));
      }
    }
    const add = kernel({ all: input(Numbers), totals: output(i32) }, (i, { all, totals }) => {
      'use kernel';
      let total = 0;
      all[i].each((n) => {
        total += n;
      });
      totals[i] = total;
    });
    const range = (end: number) => new Range({ end });
    const objects = Array.from({ length: 19 }, (_, k) =>
      k % 3 ? range(k) : new Joined({ parts: [range(k), range(3)] }),
    );
    const device = await open();
    const totals = device.buffer(i32, 19);
    await device.run(add.over(19, { all: device.buffer(Numbers, objects), totals }));
    const below = (end: number) => Math.abs((end * (end - 1)) / 2);
    expect([...(await totals.read())]).toEqual(objects.map((_, k) => (k % 3 ? below(k) : 10 * below(k) + 30)));
  });

  test('fields of every type arrive bit for bit', async () => {
    const wide = kind === 'webgpu' ? real : f64;
    const Table = defineInterface({ entry: method([i32], struct({ whole: u32, part: wide })) });
    const Row = struct({ on: bool, weights: list(wide), bytes: array(u8, 3) });
    class Mixed extends Table.implement({ small: u8, offset: wide, big: u32, rows: list(Row), signed: i32 }) {
      entry(k: number) {
        'use kernel';
        const { on, weights, bytes } = this.rows[k % this.rows.length];
        return {
          whole: on ? this.big : u32(bytes[k % 3] + this.small + this.signed),
          part: weights.length > 0 ? weights[k % weights.length] : this.offset,
        };
      }
    }
    const look = kernel({ table: Table, found: output(struct({ whole: u32, part: wide })) }, (i, { table, found }) => {
      'use kernel';
      found[i] = table.entry(i);
    });
    const round = kind === 'webgpu' ? Math.fround : Number;
    const rows = [
      { on: true, weights: [0.1, 0.2, 0.3].map(round), bytes: [1, 2, 3] },
      { on: false, weights: [], bytes: [255, 5, 6] },
      { on: false, weights: new Float64Array([Math.PI, 1e-30].map(round)), bytes: [7, 8, 9] },
      { on: false, weights: [round(-0.7)], bytes: [70, 80, 90] },
    ];
    const table = new Mixed({ small: 200, offset: round(1 / 3), big: 2 ** 32 - 1, rows, signed: -5 });
    const device = await open();
    const found = device.buffer(look.parameters.found.schema, 29);
    await device.run(look.over(29, { table, found }));
    expect(await found.read()).toEqual(Array.from({ length: 29 }, (_, k) => table.entry(k)));
  });
});
