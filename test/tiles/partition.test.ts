import fc from 'fast-check';
import { random, vec3 } from 'tilework';
import { expect, test } from 'vitest';
import { partition } from '#src/tiles/partition';
import { halfShellOf } from '#src/tiles/peers';
import { grid, holds, layouts } from './layouts.ts';

test('each point is a member of the one tile that holds it', async () => {
  const property = fc.asyncProperty(layouts, async ({ points, tiles, split }) => {
    const { regions, members } = await split;
    expect(regions.length).toBeLessThanOrEqual(tiles);
    for (const [k, point] of points.entries()) {
      const holders = regions.map((region) => holds(region, point));
      expect(holders.filter(Boolean)).toHaveLength(1);
      expect(members.map((rows) => rows.includes(k))).toEqual(holders);
    }
  });
  await fc.assert(property, { seed: 1, numRuns: 100 });
});

test('tiles share a lopsided cloud about evenly', async () => {
  const positions = Array.from({ length: 3 * 20_000 }, (_, k) => random(1, k, 0) ** 4);
  const { members } = await partition({ low: vec3(0, 0, 0), high: vec3(1, 1, 1) }, positions, 16);
  expect(members).toHaveLength(16);
  for (const { length } of members) expect(Math.abs(Math.log2(length / 1250))).toBeLessThan(0.7);
});

test('two points within reach meet through exactly one link, or in their own tile', async () => {
  const property = fc.asyncProperty(layouts, grid(0.5, 2), async ({ points, periods, ...layout }, reach) => {
    const split = await layout.split;
    const links = halfShellOf(split, reach).map(({ from, to, shift }) => [from, to, shift.x, shift.y, shift.z].join());
    const times = (...link: number[]) => links.filter((other) => other === link.join()).length;
    const homes = points.map((point) => split.regions.findIndex((region) => holds(region, point)));
    const [xs, ys, zs] = periods.map((period) => (period ? [-3, -2, -1, 0, 1, 2, 3].map((k) => k * period) : [0]));
    const shifts = xs.flatMap((x) => ys.flatMap((y) => zs.map((z) => [x, y, z])));
    const meetings = new Set<number>();
    for (const [i, a] of points.entries()) {
      for (const [j, b] of points.slice(0, i + 1).entries()) {
        for (const [x, y, z] of shifts) {
          if ((a[0] + x - b[0]) ** 2 + (a[1] + y - b[1]) ** 2 + (a[2] + z - b[2]) ** 2 > reach ** 2) continue;
          const atHome = homes[i] === homes[j] && !x && !y && !z;
          meetings.add(Number(atHome) + times(homes[i], homes[j], x, y, z) + times(homes[j], homes[i], -x, -y, -z));
        }
      }
    }
    expect([...meetings]).toEqual(points.length ? [1] : []);
  });
  await fc.assert(property, { seed: 2, numRuns: 60 });
});
