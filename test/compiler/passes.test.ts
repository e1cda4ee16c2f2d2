import { f32, i32, input, output, scatter, struct } from 'tilework';
import { expect, test } from 'vitest';
import { captureOf } from '#src/capture/captured';
import { compileForCpu } from '#src/compiler/compile-cpu';
import { toChunk } from '#src/compiler/passes/chunk';
import { removeDeadCode } from '#src/compiler/passes/dead-code';
import { trimCountedLoops } from '#src/compiler/passes/counted-loops';
import { removeReloads } from '#src/compiler/passes/reloads';
import { simplify } from '#src/compiler/passes/simplify';
import { print } from '#src/compiler/print';
import { lower } from '#src/compiler/syntax/lower';

function lowered(parameters, body, fuses = false) {
  return lower({ launch: 'element', parameters, capture: captureOf(body) }, 1, {
    precision: 'mixed',
    fuses,
    logs: false,
  });
}

const tidy = (body) => removeDeadCode(simplify(body));

function clamp(i, { to, x }) {
  'use kernel';
  let y = 0;
  if (i > 2) y = x;
  to[i] = y;
}

test('the front end gives a variable to a local that a branch assigns', () => {
  expect(print(lowered({ to: output(f32), x: f32 }, clamp).body)).toMatchInlineSnapshot(`
    "%0: i32 = column x
    %1: f32 = load %0, 0
    %2: i32 = x
    %3: i32 = length to
    %4: i32 = column to
    declare $5 0
    %6: bool = less 2, %2
    if %6 {
      set $5 %1
    }
    %7: f32 = get $5
    %8: i32 = check %2, %3, %2
    store %4, %8, %7"
  `);
});

test('simplify turns that branch into a choice', () => {
  expect(print(tidy(lowered({ to: output(f32), x: f32 }, clamp).body))).toMatchInlineSnapshot(`
    "%0: i32 = column x
    %1: f32 = load %0, 0
    %2: i32 = x
    %3: i32 = length to
    %4: i32 = column to
    %5: bool = less 2, %2
    %6: f32 = keep %5, %1
    %7: i32 = check %2, %3, %2
    store %4, %7, %6"
  `);
});

test('a product fuses with a sum in its own expression only', () => {
  const body = (i, { to, x }) => {
    'use kernel';
    const square = x * x;
    to[i] = (square + 1) * x + 2;
  };
  expect(print(tidy(lowered({ to: output(f32), x: f32 }, body, true).body))).toMatchInlineSnapshot(`
    "%0: i32 = column x
    %1: f32 = load %0, 0
    %2: i32 = x
    %3: f32 = multiply %1, %1
    %4: f32 = add %3, 1
    %5: f32 = multiplyAdd %4, %1, 2
    %6: i32 = length to
    %7: i32 = column to
    %8: i32 = check %2, %6, %2
    store %7, %8, %5"
  `);
});

test('a field that is not used is not loaded', () => {
  const body = (i, { pairs, to }) => {
    'use kernel';
    to[i] = { ...pairs[i] }.b;
  };
  const parameters = { pairs: input(struct({ a: f32, b: f32 })), to: output(f32) };
  expect(print(removeDeadCode(lowered(parameters, body).body))).toMatchInlineSnapshot(`
    "%0: i32 = x
    %1: i32 = length pairs
    %2: i32 = column pairs.b
    %3: i32 = length to
    %4: i32 = column to
    %5: i32 = check %0, %1, %0
    %6: f32 = load %2, %5
    %7: i32 = check %0, %3, %0
    store %4, %7, %6"
  `);
});

test('only a loop that might not end polls for cancellation', () => {
  const body = (_, { n }) => {
    'use kernel';
    for (let k = 0; k < n; k++);
    for (let k = 0; k < n; k *= 2);
  };
  expect(print(trimCountedLoops(tidy(lowered({ n: i32 }, body).body)))).toMatchInlineSnapshot(`
    "%0: i32 = column n
    %1: i32 = load %0, 0
    declare $2 0
    loop @3 {
      %4: i32 = get $2
      %5: bool = less %4, %1
      if %5 {
      } else {
        break @3
      }
      %6: i32 = add %4, 1
      set $2 %6
    }
    declare $7 0
    loop @8 {
      %9: i32 = get $7
      %10: bool = less %9, %1
      if %10 {
      } else {
        break @8
      }
      %11: i32 = multiply %9, 2
      set $7 %11
      poll
    }"
  `);
});

test('a loop that counts from a value read before it keeps its poll', () => {
  const body = (_, { n }) => {
    'use kernel';
    for (let k = 0; ; ) {
      const first = k;
      while (first < n) k = first + 1;
    }
  };
  expect(print(trimCountedLoops(tidy(lowered({ n: i32 }, body).body))).match(/poll/g)).toHaveLength(2);
});

test('a counter is checked against every length but its own bound', () => {
  const body = (_, { a, b }) => {
    'use kernel';
    for (let k = 0; k < a.length; k++) b[k] = a[k];
  };
  const { body: block } = lowered({ a: input(f32), b: scatter(f32) }, body);
  expect(print(trimCountedLoops(tidy(block)))).toMatchInlineSnapshot(`
    "%0: i32 = length a
    %1: i32 = column a
    %2: i32 = length b
    %3: i32 = column b
    declare $4 0
    loop @5 {
      %6: i32 = get $4
      %7: bool = less %6, %0
      if %7 {
      } else {
        break @5
      }
      %8: f32 = load %1, %6
      %9: i32 = check %6, %2, %6
      store %3, %9, %8
      %10: i32 = add %6, 1
      set $4 %10
    }"
  `);
});

test('an entry is loaded again only after a store to its own column', () => {
  const body = (_, { a, b, j }) => {
    'use kernel';
    b[0] = a[0];
    a[j] = a[0] + b[0];
    b[1] = a[0];
  };
  const { body: block } = lowered({ a: scatter(f32), b: scatter(f32), j: i32 }, body);
  expect(print(removeReloads(tidy(block)))).toMatchInlineSnapshot(`
    "%0: i32 = column j
    %1: i32 = load %0, 0
    %2: i32 = length a
    %3: i32 = column a
    %4: i32 = length b
    %5: i32 = column b
    %6: i32 = check 0, %2, 0
    %7: f32 = load %3, %6
    %8: i32 = check 0, %4, 0
    store %5, %8, %7
    %9: f32 = add %7, %7
    %10: i32 = check %1, %2, %1
    store %3, %10, %9
    %11: f32 = load %3, %6
    %12: i32 = check 1, %4, 1
    store %5, %12, %11"
  `);
});

test('a chunk is a lanes loop over addresses', () => {
  const body = (i, { to }) => {
    'use kernel';
    to[i] = 1;
  };
  expect(print(tidy(toChunk(lowered({ to: output(f32) }, body), 1)))).toMatchInlineSnapshot(`
    "%0: i32 = arguments
    %1: i32 = load %0, 0
    %2: i32 = load %0, 3
    %3: i32 = chunk
    %4: i32 = multiply %3, %2
    %5: i32 = subtract %1, %4
    %6: i32 = min %2, %5
    %7: i32 = add %4, %6
    %8: i32 = load %0, 4
    %9: i32 = load %8, 2
    %10: i32 = load %8, 0
    lanes @11 %4, %7 {
      %12: i32 = lane @11
      %13: i32 = check %12, %9, %12
      store %10, %13, 1
    }"
  `);
});

test('the vectoriser keeps a counter scalar while lanes leave its loop', () => {
  const body = (i) => {
    'use kernel';
    for (let k = 0; k < i; k++);
  };
  expect(print(compileForCpu(lowered({}, body), 1, 4).body)).toMatchInlineSnapshot(`
    "%0: i32 = arguments
    %1: i32 = load %0, 0
    %2: i32 = load %0, 3
    %3: i32 = chunk
    %4: i32 = multiply %3, %2
    %5: i32 = subtract %1, %4
    %6: i32 = min %2, %5
    %7: i32 = add %4, %6
    %8: i32x4 = vector 0, 1, 2, 3
    declare $9 %4
    loop @10 {
      %11: i32 = get $9
      %12: i32 = add %11, 3
      %13: bool = lessEqual %7, %12
      if %13 {
        break @10
      }
      %14: i32 = load 64, 0
      %15: bool = less 0, %14
      if %15 {
        exit -1
      }
      declare $16 0
      declare $17 1
      loop @18 {
        %19: boolx4 = get $17
        %20: i32 = get $16
        %21: i32x4 = vector %20
        %22: i32x4 = vector %11
        %23: i32x4 = add %22, %8
        %24: boolx4 = less %21, %23
        %25: boolx4 = and %19, %24
        set $17 %25
        %26: bool = any %25
        %27: bool = not %26
        if %27 {
          break @18
        }
        %28: i32 = add %20, 1
        set $16 %28
      }
      %29: i32 = add %11, 4
      set $9 %29
    }
    loop @30 {
      %31: i32 = get $9
      %32: bool = lessEqual %7, %31
      if %32 {
        break @30
      }
      %33: i32 = load 64, 0
      %34: bool = less 0, %33
      if %34 {
        exit -1
      }
      declare $35 0
      loop @36 {
        %37: i32 = get $35
        %38: bool = less %37, %31
        if %38 {
        } else {
          break @36
        }
        %39: i32 = add %37, 1
        set $35 %39
      }
      %40: i32 = add %31, 1
      set $9 %40
    }"
  `);
});
