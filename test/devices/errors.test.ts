import { readFileSync } from 'node:fs';
import { array, i32, input, KernelError, kernel, output, real, scatter, sequence, struct } from 'tilework';
import { forLanes, incoming, local, vertex } from 'tilework/tiles';
import { expect, test } from 'vitest';
import { onEveryDevice } from '../support/devices.ts';

const LINES = readFileSync(import.meta.filename, 'utf8').split('\n');

/** What a run that fails says, and the source line that it blames. */
async function failure(run) {
  const error = await run.then(
    () => expect.unreachable(),
    (thrown) => thrown,
  );
  expect(error).toBeInstanceOf(KernelError);
  expect(error.message).toContain(`errors.test.ts:${error.line}:`);
  return [error.reason, LINES[error.line - 1].trim()];
}

function lookUp(table, at) {
  'use kernel';
  return table[at];
}

const gather = kernel({ table: input(real), at: input(real), found: output(real) }, (i, { table, at, found }) => {
  'use kernel';
  const first = table[0];
  found[i] = first + lookUp(table, at[i]);
});

function gathering(device, indices, length = indices.length) {
  const args = { table: device.buffer(real, 3), at: device.buffer(real, indices), found: device.buffer(real, length) };
  return device.run(gather.over(indices.length, args));
}

onEveryDevice((open) => {
  test.each([3, -1, 1.5, Number.NaN, Infinity, 2 ** 32])('index %d is an error at its line', async (index) => {
    expect(await failure(gathering(await open(), [0, 2, index, 1]))).toEqual([
      `index ${index} is out of range for table, which has length 3`,
      'return table[at];',
    ]);
  });

  test('a launch longer than its output is an error', async () => {
    expect(await failure(gathering(await open(), [0, 0, 0], 2))).toEqual([
      'index 2 is out of range for found, which has length 2',
      'found[i] = first + lookUp(table, at[i]);',
    ]);
  });

  test('the first bad invocation is reported, for any number of threads', async () => {
    const indices = Array.from({ length: 20_000 }, (_, i) => (i > 7000 && i % 501 === 0 ? i : 0));
    for (const threads of [1, 2, 3, 7]) {
      const [reason] = await failure(gathering(await open({ threads }), indices));
      expect(reason).toBe('index 7014 is out of range for table, which has length 3');
    }
  });

  test("a fixed array's index cannot reach the next element", async () => {
    const Row = struct({ slots: array(i32, 2) });
    const poke = kernel({ rows: scatter(Row), slot: i32 }, (i, { rows, slot }) => {
      'use kernel';
      rows[i].slots[slot] = 7;
    });
    const device = await open();
    const rows = device.buffer(Row, 2);
    expect(await failure(device.run(poke.over(1, { rows, slot: 2 })))).toEqual([
      'index 2 is out of range for rows[i].slots, which has length 2',
      'rows[i].slots[slot] = 7;',
    ]);
    expect([...(await rows.field('slots').read())]).toEqual([0, 0, 0, 0]);
  });

  test('in a grid, an invocation cannot write an element that it does not own', async () => {
    const fill = kernel({ cells: output(i32), width: i32 }, ({ x, y }, { cells, width }) => {
      'use kernel';
      cells[y * width + x] = 1;
    });
    const device = await open();
    expect(await failure(device.run(fill.over([3, 2], { cells: device.buffer(i32, 9), width: 4 })))).toEqual([
      'cannot use element 4 of cells: this invocation owns only element 3',
      'cells[y * width + x] = 1;',
    ]);
  });

  test.each([
    [2, 'index 2 is out of range for mail, which has length 2', 'const box = mail[peer];'],
    [0, 'index 1 is out of range for mail, which has length 1', 'const letter = box[k];'],
    [1, 'index 2 is out of range for got, which has length 2', 'got[k] = letter;'],
  ])("a vertex's indices are checked (%#)", async (peer, ...expected) => {
    const receive = vertex({ mail: incoming(i32), got: local(i32), peer: i32 }, (_tile, { mail, got, peer }) => {
      'use kernel';
      const box = mail[peer];
      forLanes(3, (k) => {
        const letter = box[k];
        got[k] = letter;
      });
    });
    const device = await open();
    const args = { mail: device.tileBuffer(i32, [1, 9]), got: device.tileBuffer(i32, [2]), peer };
    expect(await failure(device.run(receive.over(1, args)))).toEqual(expected);
  });

  test('a thrown error stops the program, and the device goes on', async () => {
    const check = kernel({ marks: output(i32), mass: real }, (i, { marks, mass }) => {
      'use kernel';
      if (mass > 100) throw new Error('too heavy');
      if (mass < 0) throw new RangeError(`body ${i} has mass ${mass}`);
      marks[i] = mass;
    });
    const device = await open();
    const marks = device.buffer(i32, 1);
    const program = sequence(...[1, -0.5, 2].map((mass) => check.over(1, { marks, mass })));
    expect(await failure(device.run(program))).toEqual(['body 0 has mass -0.5', expect.stringContaining('RangeError')]);
    expect([...(await marks.read())]).toEqual([1]);
    await device.run(check.over(1, { marks, mass: 3 }));
    expect([...(await marks.read())]).toEqual([3]);
  });

  test('a kernel that could race is refused before any step runs', async () => {
    const mark = kernel({ marks: output(i32) }, (i, { marks }) => {
      'use kernel';
      marks[i] = 1;
    });
    const racy = kernel({ marks: output(i32) }, (i, { marks }) => {
      'use kernel';
      marks[i + 1] = 1;
    });
    const device = await open();
    const marks = device.buffer(i32, 2);
    expect(await failure(device.run(sequence(mark.over(2, { marks }), racy.over(1, { marks }))))).toEqual([
      expect.stringContaining('gives each invocation only its own element'),
      'marks[i + 1] = 1;',
    ]);
    expect([...(await marks.read())]).toEqual([0, 0]);
  });
});
