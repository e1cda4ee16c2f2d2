import { i32, input, kernel, real, repeat, sequence, struct, sum, vec3, when } from 'tilework';
import { anyLane, forLanes, incoming, local, maxLanes, reserve, scratch, sumLanes, vertex } from 'tilework/tiles';
import { expect, test } from 'vitest';
import { onEveryDevice, widestOf } from '../support/devices.ts';
import { range, readTiles } from './arrays.ts';

const LENGTHS = [0, 1, 5, 16, 37];

const number = vertex({ values: local(i32) }, (tile, { values }) => {
  'use kernel';
  forLanes(values.length, (k) => {
    values[k] = 100 * tile + k;
  });
});

onEveryDevice((open, kind) => {
  const { precision, wide } = widestOf(kind);

  test("a vertex's lanes cover its own tile's array", async () => {
    const device = await open();
    const values = device.tileBuffer(i32, LENGTHS);
    await device.run(number.over(5, { values }));
    expect(await readTiles(values)).toEqual(LENGTHS.map((length, tile) => range(length, (k) => 100 * tile + k)));
  });

  test('lanes meet in sums, maxima and any', async () => {
    const Summary = struct({ moment: vec3, most: i32, large: i32 });
    const summarise = vertex({ values: local(i32), summary: local(Summary) }, (_tile, { values, summary }) => {
      'use kernel';
      summary[0] = {
        moment: sumLanes(values.length, vec3(0, 0, 7), (k) => vec3(1, k, 0)),
        most: maxLanes(values.length, -1, (k) => values[k]),
        large: anyLane(values.length, (k) => values[k] % 100 === 15) ? 1 : 0,
      };
    });
    const device = await open();
    const [values, summary] = [device.tileBuffer(i32, LENGTHS), device.tileBuffer(Summary, [1, 1, 1, 1, 1])];
    await device.run(sequence(number.over(5, { values }), summarise.over(5, { values, summary })));
    expect((await readTiles(summary)).flat()).toEqual(
      LENGTHS.map((n, tile) => ({
        moment: vec3(n, Math.abs(n * (n - 1)) / 2, 7),
        most: n > 0 ? 100 * tile + n - 1 : -1,
        large: Number(n > 15),
      })),
    );
  });

  test("a vertex reads its peer's mailbox", async () => {
    const receive = vertex({ mail: incoming(i32), got: local(i32) }, (tile, { mail, got }) => {
      'use kernel';
      const box = mail[(tile + 1) % mail.length];
      got[0] = sumLanes(box.length, 0, (k) => box[k]);
    });
    const device = await open();
    const [mail, got] = [device.tileBuffer(i32, [1, 2, 3]), device.tileBuffer(i32, [1, 1, 1])];
    await device.run(sequence(number.over(3, { values: mail }), receive.over(3, { mail, got })));
    expect(await readTiles(got)).toEqual([[201], [603], [0]]);
  });

  test.each([1, 3])(
    'with %i threads, reserve grows arrays, keeps their contents and repeats no step',
    async (threads) => {
      const Entry = struct({ value: i32, half: wide });
      const parameters = { list: local(Entry), count: local(i32), added: sum(i32) };
      const append = vertex(parameters, (tile, { list, count, added }) => {
        'use kernel';
        const first = count[0];
        added.add(3 * tile);
        reserve(list, first + 3 * tile);
        forLanes(3 * tile, (k) => {
          list[first + k] = { value: first + k, half: (first + k) / 2 };
        });
        count[0] += 3 * tile;
      });
      const device = await open({ threads });
      const [list, count] = [device.tileBuffer(Entry, Array(6).fill(0)), device.tileBuffer(i32, Array(6).fill(1))];
      const added = device.buffer(i32, 1);
      for (const rounds of [1, 29]) {
        await device.run(repeat(rounds, append.over(6, { list, count, added })));
        expect([...(await added.read())]).toEqual([45]);
      }
      expect((await readTiles(count)).flat()).toEqual(range(6, (tile) => 90 * tile));
      for (const [tile, entries] of (await readTiles(list)).entries())
        expect(entries.slice(0, 90 * tile)).toEqual(range(90 * tile, (k) => ({ value: k, half: k / 2 })));
    },
  );

  test.each([1, 3])('with %i threads, scratch is working memory that grows', async (threads) => {
    const reverse = vertex({ values: local(i32), spare: scratch(i32) }, (_tile, { values, spare }) => {
      'use kernel';
      const { length } = values;
      reserve(spare, length);
      forLanes(length, (k) => {
        spare[k] = values[k];
      });
      forLanes(length, (k) => {
        values[k] = spare[length - 1 - k];
      });
    });
    const device = await open({ threads });
    const lengths = range(20, (tile) => tile * tile);
    const values = device.tileBuffer(i32, lengths);
    await device.run(
      sequence(number.over(20, { values }), reverse.over(20, { values, spare: device.scratchBuffer(i32) })),
    );
    expect(await readTiles(values)).toEqual(lengths.map((n, tile) => range(n, (k) => 100 * tile + k).reverse()));
  });

  test("a tile's array serves as a flag and as a total after it has grown", async () => {
    const raise = vertex({ flags: local(i32) }, (_tile, { flags }) => {
      'use kernel';
      reserve(flags, 100);
      flags[0] = 1;
    });
    const count = kernel({ total: sum(i32) }, (_i, { total }) => {
      'use kernel';
      total.add(1);
    });
    const device = await open();
    const flags = device.tileBuffer(i32, [1]);
    const first = flags.tile(0);
    await device.run(sequence(raise.over(1, { flags }), when(first, count.over(7, { total: first }))));
    expect((await first.read())[0]).toBe(7);
  });

  test("vertices' sums have the same bits for 1, 2, 3 and 7 threads", async () => {
    const gather = vertex({ values: input(real), total: sum(wide) }, (tile, { values, total }) => {
      'use kernel';
      total.add(sumLanes(50, 0, (k) => values[50 * tile + k]));
    });
    const contents = range(5000, (k) => Math.sin(k) * 10 ** (k % 13));
    const totals = new Set();
    for (const threads of [1, 2, 3, 7]) {
      const device = await open({ threads, precision });
      const total = device.buffer(wide, 1);
      await device.run(gather.over(100, { values: device.buffer(real, contents), total }));
      totals.add((await total.read())[0]);
    }
    expect(totals.size).toBe(1);
  });
});
