import { input, kernel, list, output, random, real, type Vec3, vec3 } from 'tilework';
import { test } from 'vitest';
import { onEveryDevice } from '../support/devices.ts';
import { expectNear, POINTS, Scaled, Springs, Sum, steady, vortex, Wind } from './winds.ts';

/** Lanes leave a call at different times, and index lists that may be empty, while others are switched off. */
class Patchy extends Wind.implement({ parts: list(Wind), edge: real }) {
  at(p: Vec3): Vec3 {
    'use kernel';
    if (p.x < this.edge || this.parts.length === 0) return p.negate();
    return this.parts[p.y < 0.5 ? 0 : this.parts.length - 1].at(p).add(this.parts[0].at(p));
  }
}

function treeOf(draw: () => number, depth: number) {
  const some = <T>(make: () => T): T[] => Array.from({ length: Math.floor(4 * draw()) }, make);
  const child = () => treeOf(draw, depth - 1);
  const makers = [
    () => steady(draw()),
    () => vortex(draw()),
    () => new Springs({ anchors: some(() => ({ position: vec3(draw(), draw(), draw()), stiffness: draw() })) }),
    () => new Scaled({ inner: child(), factor: draw() }),
    () => new Sum({ parts: some(child) }),
    () => new Patchy({ parts: some(child), edge: Math.round(4 * draw()) / 4 }),
  ];
  return makers[depth === 1 ? Math.floor(3 * draw()) : 2 + Math.floor(4 * draw())]();
}

const blow = kernel({ all: input(Wind), points: input(vec3), winds: output(vec3) }, (i, { all, points, winds }) => {
  'use kernel';
  const p = points[i];
  winds[i] = p.z < 0.7 ? all[i].at(p) : all[0].at(p);
});

onEveryDevice((open, kind) => {
  test('random trees of objects give what they give on the host', async () => {
    const device = await open();
    const [all, winds] = [device.buffer(Wind, POINTS.length), device.buffer(vec3, POINTS.length)];
    const program = blow.over(POINTS.length, { all, points: device.buffer(vec3, POINTS), winds });
    for (let seed = 0; seed < 3; seed++) {
      let count = 0;
      const trees = POINTS.map(() => treeOf(() => random(seed, count++, 0), kind === 'js' || kind === 'wasm' ? 3 : 2));
      await all.write(trees);
      await device.run(program);
      expectNear(
        await winds.read(),
        POINTS.map((p, k) => trees[p.z < 0.7 ? k : 0].at(p)),
      );
    }
  });
});
