/** Loads and index checks that look needless, and that the passes must keep. */
import { array, i32, inOut, input, kernel, output, scatter, struct, u8 } from 'tilework';
import { expect, test } from 'vitest';
import { onEveryDevice } from '../support/devices.ts';
import { MIXED } from './cases.ts';

const Row = struct({ cells: array(i32, 3), plain: i32, narrow: u8 });

/** Each step reads an entry again, after something that may have changed it. */
function reread(row, n: number) {
  'use kernel';
  let seen = row.cells[0];
  row.cells[n & 1] = n;
  seen += 3 * row.cells[0] + row.plain;
  if (n > 4) row.plain = 7;
  seen += 5 * row.plain;
  for (let k = 0; k < (n & 3); k++) {
    seen += row.plain;
    if (k === 1) continue;
    row.plain += n;
  }
  seen += row.plain;
  for (let k = 0; k < 3; k++) row.plain *= 2;
  row.cells[2] = seen + row.plain;
}

const change = (i, { rows, from, to }) => {
  'use kernel';
  reread(rows[i], from[i]);
  rows[i].narrow = from[i] * 100;
  to[i] = rows[i].narrow;
};

const STRAYS = Object.freeze([
  (a) => {
    'use kernel';
    for (let k = -1; k < a.length; k++) if (a[k] > 0) return k;
    return 0;
  },
  (a) => {
    'use kernel';
    for (let k = 0; k <= a.length; k++) if (a[k] > 0) return k;
    return 0;
  },
  (a) => {
    'use kernel';
    for (let k = 0; k < a.length; ) if (a[++k] > 0) return k;
    return 0;
  },
  (a, longer) => {
    'use kernel';
    for (let k = 0; k < longer.length; k++) if (longer[k] + a[k] > 0) return k;
    return 0;
  },
  (a) => {
    'use kernel';
    for (let k = 0; k < a.length; k++) if (a[k] === 0 && k === 2) k = -3;
    return 0;
  },
  (a) => {
    'use kernel';
    let k = 0;
    while (k < a.length) k++;
    return a[k];
  },
]);

const stray = kernel({ which: i32, a: input(i32), b: input(i32), to: output(i32) }, (i, { which, a, b, to }) => {
  'use kernel';
  STRAYS.forEach((one, k) => {
    if (k === which) to[i] = one(a, b);
  });
});

onEveryDevice((open) => {
  test.each([inOut, scatter])('an entry is read again after a store that may have reached it (%#)', async (access) => {
    const device = await open();
    const expected = MIXED.map((n) => ({ cells: [1, 2, 3], plain: n, narrow: 0 }));
    const [rows, from, to] = [
      device.buffer(Row, expected),
      device.buffer(i32, MIXED),
      device.buffer(i32, MIXED.length),
    ];
    const run = kernel({ rows: access(Row), from: input(i32), to: output(i32) }, change);
    await device.run(run.over(MIXED.length, { rows, from, to }));
    for (const [k, n] of MIXED.entries()) reread(Object.assign(expected[k], { narrow: (n * 100) & 255 }), n);
    expect(await rows.read()).toEqual(expected);
    expect([...(await to.read())]).toEqual(expected.map(({ narrow }) => narrow));
  });

  test.each([
    ['starts below 0', 0, -1],
    ['reaches the length', 1, 5],
    ['steps before it is used', 2, 5],
    ['is bound by another length', 3, 5],
    ['is assigned twice', 4, -2],
    ['is used after its loop', 5, 5],
  ])('a counter that %s is checked', async (_, which, index) => {
    const device = await open();
    const [a, b, to] = [5, 6, 37].map((length) => device.buffer(i32, length));
    await expect(device.run(stray.over(37, { which, a, b, to }))).rejects.toThrow(
      `index ${index} is out of range for a, which has length 5`,
    );
  });
});
