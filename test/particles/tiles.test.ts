import { real } from 'tilework';
import { pairForce } from 'tilework/particles';
import { expect, test } from 'vitest';
import { onEveryDevice } from '../support/devices.ts';
import { boxOf, scattered, start } from './samples.ts';

const ghost = pairForce({ cutoff: 0.5, fields: { charge: real } }, (separation) => {
  'use kernel';
  return { force: separation.mul(0) };
});

onEveryDevice((open) => {
  test('tiles share out space, and each particle is held by the one that it is in or has just left', async () => {
    const count = 60;
    const box = boxOf([8, 8, 8], [-2, 0, 0], [true, false, true]);
    const fields = {
      position: scattered(3 * count, 1, 0, 8),
      velocity: scattered(3 * count, 2, -1, 1),
      charge: Array(count).fill(0),
    };
    const simulation = await start(await open(), { count, box, fields }, [ghost], { tiles: 8, timestep: 0.05 });
    expect(simulation.box).toEqual(box);
    expect(simulation.fields).toEqual({
      position: 3,
      velocity: 3,
      mass: 1,
      id: 1,
      type: 1,
      charge: 1,
      force: 3,
      tile: 1,
    });
    await expect(simulation.write('tile', fields.charge)).rejects.toThrow("the field 'tile' cannot be written");

    const history = [];
    for (const slack of [0, 0.075]) {
      const tiles = await simulation.tiles();
      expect(tiles).toHaveLength(8);
      const tilesAt = (x: number, y: number, z: number) =>
        [...tiles.keys()].filter((k) => {
          const { low, high } = tiles[k];
          return x >= low.x && x < high.x && y >= low.y && y < high.y && z >= low.z && z < high.z;
        });
      for (const y of [-1e300, 1, 7, 1e300])
        expect([tilesAt(-2, y, 7.9), tilesAt(6, y, 1)]).toEqual([[expect.any(Number)], []]);

      const [position, holders] = [await simulation.read('position'), await simulation.read('tile')];
      expect(holders).toBeInstanceOf(Int32Array);
      for (const [k, holder] of holders.entries()) {
        const [x, y, z] = position.subarray(3 * k);
        const near = [-slack, slack].flatMap((a, _, both) =>
          both.flatMap((b) => both.flatMap((c) => tilesAt(((x + a + 10) % 8) - 2, y + b, (z + c + 8) % 8))),
        );
        expect(near).toContain(holder);
      }
      history.push(holders);
      await simulation.step(30);
    }
    expect(history[1]).not.toEqual(history[0]);
  });
});
