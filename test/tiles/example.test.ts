import { execFileSync } from 'node:child_process';
import { random } from 'tilework';
import { expect, test } from 'vitest';
import { onEveryDevice } from '../support/devices.ts';
import { range } from './arrays.ts';

onEveryDevice((_, kind) => {
  test('the TileData example brings every particle to the tile that holds it', () => {
    const args = ['--import', 'tilework/register', 'examples/tile-data.ts', kind];
    const output = execFileSync(process.execPath, args, { encoding: 'utf8' });
    const ends = range(400, (id) => (random(1, id, 0) + 4 * random(1, id, 2)) % 4);
    expect(Array.from(output.matchAll(/(\d+) particles/g), ([, count]) => Number(count))).toEqual(
      range(4, (tile) => ends.filter((x) => Math.floor(x) === tile).length),
    );
    expect(output).toContain('tiles 0 to 3: 20106 bytes of 638976');
  });
});
