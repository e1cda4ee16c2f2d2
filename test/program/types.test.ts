import { spawnSync } from 'node:child_process';
import { copyFileSync, symlinkSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { createProject } from '../plugin/project.ts';

const TSC = createRequire(import.meta.url).resolve('typescript/bin/tsc');

function tsc(...args) {
  const { stdout, stderr, status } = spawnSync(process.execPath, [TSC, ...args], { encoding: 'utf8' });
  return { output: stdout + stderr, status };
}

/** Under noUncheckedIndexedAccess, `sure` is the `!` that follows an index. */
const program = (sure) => `
import { any, bool, copy, createDevice, i32, inOut, input, kernel, output, real, repeat, repeatWhile, struct, sum, type Vec3, vec3 } from 'tilework';
import { incoming, local, sumLanes, vertex } from 'tilework/tiles';

const Body = struct({ position: vec3, velocity: vec3, mass: real });

const drift = kernel({ bodies: inOut(Body), dt: real }, (i, { bodies, dt }) => {
  'use kernel';
  const body = bodies[i]${sure};
  body.position = body.position.add(body.velocity.mul(dt));
});

const device = await createDevice();
const bodies = device.buffer(Body, [{ position: vec3(0, 0, 0), velocity: vec3(1, 2, 3), mass: 1 }]);
await device.run(repeat(100, drift.over(bodies.length, { bodies, dt: 0.01 })));
console.log((await bodies.read())[0]${sure}.position.x);

const measure = kernel({ bodies: input(Body), wind: vec3, drag: sum(vec3), moving: any(), speeds: output(real) },
  (i, { bodies, wind, drag, moving, speeds }) => {
    'use kernel';
    const { velocity } = bodies[i]${sure};
    drag.add(wind.sub(velocity));
    moving.add(velocity.x > 0);
    speeds[i] = velocity.length();
    // @ts-expect-error: an input cannot be written
    bodies[i]${sure}.mass = 1;
    // @ts-expect-error: a vector is immutable
    velocity.x = 1;
    // @ts-expect-error: a real is not a vector
    speeds[i] = velocity;
  });
const [drag, moving, speeds] = [device.buffer(vec3, 1), device.buffer(bool, 1), device.buffer(real, new Float32Array(1))];
const condition = measure.over(1, { bodies, wind: { x: 1, y: 0, z: 0 }, drag, moving, speeds });
await device.run(repeatWhile(condition, moving, copy(bodies, device.buffer(Body, 1))));
export const results: [Vec3[], Int32Array, number] =
  [await drag.read(), await device.buffer(i32, 1).read(), (await bodies.field('position').read()).length];

const receive = vertex({ mail: incoming(i32), got: local(i32) }, (tile, { mail, got }) => {
  'use kernel';
  got[0] = sumLanes(3, 0, (k) => mail[tile]${sure}[k]${sure});
});
receive.over(1, { mail: device.tileBuffer(i32, [3]), got: device.tileBuffer(i32, [1]) });

// @ts-expect-error: dt is missing
drift.over(1, { bodies });
// @ts-expect-error: the buffer holds another schema
drift.over(1, { bodies: speeds, dt: 1 });
// @ts-expect-error: there is no such field
bodies.field('charge');
// @ts-expect-error: mass is missing
device.buffer(Body, [{ position: vec3(0, 0, 0), velocity: vec3(0, 0, 0) }]);
// @ts-expect-error: a vertex takes tile buffers
receive.over(1, { mail: device.buffer(i32, 3), got: device.buffer(i32, 1) });
`;

const vertices = (sure) => `
import { array, createDevice, f32, i32, list, repeat, struct, u32, vec3 } from 'tilework';
import { byte, computeSet, copyBetweenTiles, createTiles, fields, local, localInput, multiVertex, reinterpret, shared,
  vertex } from 'tilework/tiles';

const Data = struct({ count: i32, points: array(vec3, 4) });
const fill = vertex({ memory: local(byte), rows: localInput(list(f32)), self: fields({ runs: u32 }), table: list(i32) },
  (tile, { memory, rows, self, table }) => {
    'use kernel';
    reinterpret(memory, Data).points[0] = vec3(rows[0]${sure}[1]${sure}, self.runs++, table.length);
    // @ts-expect-error: an input is only read
    rows[0]${sure}[1] = 2;
    if (tile > 3) return false;
  });
const count = multiVertex({ bins: shared(u32), self: fields(Data) }, ({ worker }, { bins, self }) => {
  'use kernel';
  bins[worker]${sure} += self.count++;
});

const device = await createDevice();
const tiles = createTiles(device, { count: 2 });
const [memory, bins] = [tiles.buffer('memory', byte, 64), tiles.buffer('bins', u32, (tile) => [tile])];
const rows = tiles.buffer('rows', list(f32), [[1, 2], []]);
const filling = fill.over(tiles.only([0]), { memory, rows, self: (runs) => ({ runs }), table: [1] });
const counting = count.over(tiles, { bins, self: { count: 0, points: [] } }, { workers: 2 });
await device.run(repeat(2, computeSet(filling, counting)));
await device.run(copyBetweenTiles(memory, memory, [{ from: 0, to: 1 }]));
export const results: [number, number[][], Uint32Array, number] = [
  reinterpret(await memory.tile(0).read(), Data).count, await rows.tile(0).read(), await bins.tile(0).read(),
  (await filling.fields.self.tile(0).read())[0]${sure}.runs];

// @ts-expect-error: raw bytes are not a buffer of u32
fill.over(tiles, { memory: bins, rows, self: { runs: 0 }, table: [] });
// @ts-expect-error: runs is missing
fill.over(tiles, { memory, rows, self: {}, table: [] });
`;

const interfaces = (sure) => `
import { createDevice, defineInterface, input, kernel, list, method, output, real, struct, type Value, vec3, type Vec3,
  VirtualObjectCache } from 'tilework';

const Wind = defineInterface({ at: method([vec3], vec3) });

class Vortex extends Wind.implement({ center: vec3, strength: real }) {
  at(p: Vec3): Vec3 {
    'use kernel';
    return vec3(0, 0, this.strength).cross(p.sub(this.center));
  }
}

const sample = kernel({ wind: Wind, points: input(vec3), winds: output(vec3) }, (i, { wind, points, winds }) => {
  'use kernel';
  winds[i] = wind.at(points[i]${sure});
});

const vortex = new Vortex({ center: vec3(0, 0, 0), strength: 2 });
vortex.strength = 3;

const device = await createDevice();
const [points, winds] = [device.buffer(vec3, 1), device.buffer(vec3, 1)];
const cache = new VirtualObjectCache();
cache.bind(vortex, [device, 'wasm']);
const typed = new VirtualObjectCache<typeof Wind.methods>();
typed.bind(vortex);
for (const wind of [vortex, vortex.prepareForExecution(device), cache.getVirtualObject(device, true), typed.getVirtualObject(device, false)])
  sample.over(1, { wind, points, winds });
const all = device.buffer(Wind, [vortex]);
const read: Value<typeof Wind>[] = await all.read();
await all.write(read);

const Field = defineInterface({
  value: method([vec3], real),
  inside: method([vec3], struct({ depth: real }), {
    default(this: { value(p: Vec3): number }, p) {
      'use kernel';
      return { depth: -this.value(p.abs()) };
    },
  }),
  each: method([method([real])]),
});

class Least extends Field.implement({ parts: list(Field) }) {
  value(p: Vec3): number {
    'use kernel';
    let least = Infinity;
    for (const part of this.parts) least = Math.min(least, part.inside(p).depth);
    return least;
  }

  each(visit: (x: number) => void): void {
    'use kernel';
    for (const part of this.parts) part.each((x) => visit(2 * x));
  }
}
const least = new Least({ parts: [new Least({ parts: [] })] });
least.parts.push(Field.of(new Least({ parts: [] })));
Field.of(least).inside(vec3(0, 0, 0)).depth satisfies number;

class Silent extends Wind.implement({}) {}
class Flat extends Wind.implement({}) {
  at(p: Vec3): number {
    return p.x;
  }
}
// @ts-expect-error: the method is missing
sample.over(1, { wind: new Silent(), points, winds });
// @ts-expect-error: the method gives a number
sample.over(1, { wind: new Flat(), points, winds });
// @ts-expect-error: it has another interface
sample.over(1, { wind: least, points, winds });
// @ts-expect-error: so has its virtual object
sample.over(1, { wind: least.prepareForExecution(device), points, winds });
// @ts-expect-error: a plain object has no class
device.buffer(Wind, [{ at: (p: Vec3) => p }]);
// @ts-expect-error: strength is missing
new Vortex({ center: vec3(0, 0, 0) });
// @ts-expect-error: a field keeps its type
vortex.strength = 'strong';
// @ts-expect-error: an interface has no fields
kernel({ wind: Wind }, (_, { wind }) => wind.strength);
// @ts-expect-error: the default gives a number
method([vec3], vec3, { default: (p: Vec3) => p.x });
`;

const settings = (file, extra) =>
  JSON.stringify({
    compilerOptions: { strict: true, noEmit: true, target: 'es2022', module: 'nodenext', types: [], ...extra },
    files: [file, `interfaces-${file}`, `vertices-${file}`],
  });

test("a user's kernels take their types from the schemas, also under noUncheckedIndexedAccess", () => {
  const folder = createProject({
    'package.json': '{ "type": "module" }',
    'strict.ts': program(''),
    'interfaces-strict.ts': interfaces(''),
    'interfaces-unchecked.ts': interfaces('!'),
    'vertices-strict.ts': vertices(''),
    'vertices-unchecked.ts': vertices('!'),
    'strict.json': settings('strict.ts'),
    'unchecked.ts': program('!'),
    'unchecked.json': settings('unchecked.ts', { noUncheckedIndexedAccess: true }),
  });
  const installed = join(folder, 'node_modules/tilework');
  expect(tsc('--noCheck', '--outDir', join(installed, 'dist'))).toEqual({ output: '', status: 0 });
  copyFileSync('package.json', join(installed, 'package.json'));
  symlinkSync(join(process.cwd(), 'node_modules'), join(installed, 'node_modules'), 'junction');
  for (const name of ['strict.json', 'unchecked.json'])
    expect(tsc('--project', join(folder, name))).toEqual({ output: '', status: 0 });
});
