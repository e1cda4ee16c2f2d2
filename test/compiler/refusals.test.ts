/* oxlint-disable no-unused-vars, no-var, no-floating-promises -- These kernels are wrong on purpose. */
import { compileFunction } from 'node:vm';
import {
  atomic,
  createDevice,
  type Device,
  i32,
  inOut,
  input,
  kernel,
  KernelError,
  listDevices,
  output,
  real,
  struct,
  vec3,
} from 'tilework';
import { forLanes, sumLanes, vertex } from 'tilework/tiles';
import { afterAll, beforeAll, expect, test } from 'vitest';

const Body = struct({ mass: real, position: vec3 });
const WEIGHTS = [1, 2, 1];
const ROWS = Object.freeze([[1], [2]]);
const SAMPLES = new Float32Array(8);
let gain = 1;
gain = 2;

function plain(x: number) {
  return x;
}

let devices: Device[];
beforeAll(async () => {
  const kinds = (await listDevices()).filter(({ available }) => available || process.env.CI === 'true');
  devices = await Promise.all(kinds.map(({ kind }) => createDevice({ kind, threads: 1 })));
});
afterAll(() => Promise.all(devices.map((device) => device.dispose())));

/** The message that every device gives, with line numbers counted from the kernel's first, and no long path. */
async function refusalOf(body, define = kernel) {
  const { line: first, source } = body[Symbol.for('tilework.capture')];
  const parameters = { from: input(real), to: output(real), bodies: inOut(Body), bins: atomic(i32) };
  const messages = new Set<string>();
  for (const device of devices) {
    const args = Object.entries(parameters).map(([name, { schema }]) => [name, device.buffer(schema, 8)]);
    const launch = define(define === kernel ? parameters : {}, body).over(8, Object.fromEntries(args));
    const error = await device.run(launch).catch((thrown) => thrown);
    expect(error).toBeInstanceOf(KernelError);
    const { file, line, message } = error;
    expect(file).toBe('test/compiler/refusals.test.ts');
    expect(message).toContain(`${line} | ${source.split('\n')[line - first]}`);
    messages.add(message.replace(`${file}:${line}`, `line ${line - first + 1}`).replace(/^[ \d]+\|/gm, '|'));
  }
  expect(messages.size).toBe(1);
  return [...messages][0];
}

test('new', async () => {
  const body = () => {
    'use kernel';
    const sums = new Array(4);
  };
  expect(await refusalOf(body)).toMatchInlineSnapshot(`
    "line 3:18: kernels cannot use \`new\`: a device has no heap
    |     const sums = new Array(4);
    |                  ^^^^^^^^^^^^
       Use an object or array literal, vec3(x, y, z), or Array(8).fill(0) for a local array. To allocate while running, use an arena from 'tilework/collections', whose offsets serve as pointers."
  `);
});

test('new of a typed array', async () => {
  const body = () => {
    'use kernel';
    const sums = new Float32Array(4);
  };
  expect(await refusalOf(body)).toMatchInlineSnapshot(`
    "line 3:18: kernels cannot use \`new\`: a device has no heap
    |     const sums = new Float32Array(4);
    |                  ^^^^^^^^^^^^^^^^^^^
       Use an object or array literal, vec3(x, y, z), or Array(8).fill(0) for a local array. To allocate while running, use an arena from 'tilework/collections', whose offsets serve as pointers."
  `);
});

test('recursion', async () => {
  const body = (i, { to }) => {
    'use kernel';
    const depth = (n) => (n > 0 ? 1 + depth(n >> 1) : 0);
    to[i] = depth(i);
  };
  expect(await refusalOf(body)).toMatchInlineSnapshot(`
    "line 3:39: kernels cannot use recursion: a device has no call stack
    |     const depth = (n) => (n > 0 ? 1 + depth(n >> 1) : 0);
    |                                       ^^^^^^^^^^^^^
       Write it as a loop, with a local array for a stack if it needs one."
  `);
});

test('a string', async () => {
  const body = (i, { to }) => {
    'use kernel';
    to[i] = Number('cell ' + i);
  };
  expect(await refusalOf(body)).toMatchInlineSnapshot(`
    "line 3:20: kernels have no strings
    |     to[i] = Number('cell ' + i);
    |                    ^^^^^^^^^^^
       Use a number for each case, and keep the text on the host."
  `);
});

test('a template', async () => {
  const body = (i) => {
    'use kernel';
    const name = `cell ${i}`;
  };
  expect(await refusalOf(body)).toMatchInlineSnapshot(`
    "line 3:18: kernels have no strings
    |     const name = \`cell \${i}\`;
    |                  ^^^^^^^^^^^
       Use a number for each case, and keep the text on the host."
  `);
});

test('async', async () => {
  const body = () => {
    'use kernel';
    const later = async () => 1;
    later();
  };
  expect(await refusalOf(body)).toMatchInlineSnapshot(`
    "line 3:19: a kernel function cannot be async
    |     const later = async () => 1;
    |                   ^^^^^^^^^^^^^
       Wait on the host, between one device.run and the next."
  `);
});

test('a captured variable that is reassigned', async () => {
  const body = (i, { to }) => {
    'use kernel';
    to[i] = gain;
  };
  expect(await refusalOf(body)).toMatchInlineSnapshot(`
    "line 3:13: cannot capture gain: it is reassigned, and a kernel is compiled with the values that it captures
    |     to[i] = gain;
    |             ^^^^
       Pass it as an argument, or make it a const. To get a result out of a kernel, write it to a buffer or a reduction."
  `);
});

test('an assignment to a captured variable', async () => {
  const body = (i, { from }) => {
    'use kernel';
    gain += from[i];
  };
  expect(await refusalOf(body)).toMatchInlineSnapshot(`
    "line 3:5: cannot capture gain: it is reassigned, and a kernel is compiled with the values that it captures
    |     gain += from[i];
    |     ^^^^
       Pass it as an argument, or make it a const. To get a result out of a kernel, write it to a buffer or a reduction."
  `);
});

test('a captured array that could change', async () => {
  const body = (i, { to }) => {
    'use kernel';
    to[i] = WEIGHTS[i % 3];
  };
  expect(await refusalOf(body)).toMatchInlineSnapshot(`
    "line 3:13: cannot capture WEIGHTS: it could change after the kernel is compiled
    |     to[i] = WEIGHTS[i % 3];
    |             ^^^^^^^^^^^^^^
       Pass what it holds as an argument, or make it constant with Object.freeze(...)."
  `);
});

test('a frozen table whose rows could change', async () => {
  const body = (i, { to }) => {
    'use kernel';
    to[i] = ROWS[i % 2][0];
  };
  expect(await refusalOf(body)).toMatchInlineSnapshot(`
    "line 3:13: cannot capture an entry of ROWS: it could change after the kernel is compiled
    |     to[i] = ROWS[i % 2][0];
    |             ^^^^^^^^^^^
       Pass what it holds as an argument, or make it constant with Object.freeze(...)."
  `);
});

test('a captured typed array', async () => {
  const body = (i, { to }) => {
    'use kernel';
    to[i] = SAMPLES[i];
  };
  expect(await refusalOf(body)).toMatchInlineSnapshot(`
    "line 3:13: cannot capture SAMPLES: it could change after the kernel is compiled
    |     to[i] = SAMPLES[i];
    |             ^^^^^^^^^^
       Put it in a buffer, and pass that as input(...)."
  `);
});

test('a write that could race', async () => {
  const body = (i, { from, to }) => {
    'use kernel';
    to[i + 1] = from[i];
  };
  expect(await refusalOf(body)).toMatchInlineSnapshot(`
    "line 3:5: cannot write to[i + 1]: an output buffer gives each invocation only its own element, to[i]
    |     to[i + 1] = from[i];
    |     ^^^^^^^^^
       Declare it as atomic(...) to add from many invocations, or as scatter(...) if no two write the same element."
  `);
});

test('a write to a field that could race', async () => {
  const body = (i, { bodies }) => {
    'use kernel';
    const j = i ^ 1;
    bodies[j].mass += 1;
  };
  expect(await refusalOf(body)).toMatchInlineSnapshot(`
    "line 4:5: cannot write bodies[j]: an inOut buffer gives each invocation only its own element, bodies[i]
    |     bodies[j].mass += 1;
    |     ^^^^^^^^^
       Declare it as atomic(...) to add from many invocations, or as scatter(...) if no two write the same element."
  `);
});

test('a read of what another invocation writes', async () => {
  const body = (i, { to, bodies }) => {
    'use kernel';
    to[i] = bodies[i - 1].mass;
  };
  expect(await refusalOf(body)).toMatchInlineSnapshot(`
    "line 3:13: cannot read bodies[i - 1]: an inOut buffer gives each invocation only its own element, bodies[i]
    |     to[i] = bodies[i - 1].mass;
    |             ^^^^^^^^^^^^^
       Read from a second buffer declared as input(...). To write elsewhere, declare it as atomic(...) or scatter(...)."
  `);
});

test('a write to an input', async () => {
  const body = (i, { from }) => {
    'use kernel';
    from[i] = 0;
  };
  expect(await refusalOf(body)).toMatchInlineSnapshot(`
    "line 3:5: cannot write to from: it is declared as input(...)
    |     from[i] = 0;
    |     ^^^^^^^
       Declare it as output(...) or inOut(...), or write to another buffer."
  `);
});

test('a read of an atomic', async () => {
  const body = (i, { to, bins }) => {
    'use kernel';
    to[i] = bins[0];
  };
  expect(await refusalOf(body)).toMatchInlineSnapshot(`
    "line 3:13: cannot read an element of bins: other invocations change an atomic buffer meanwhile
    |     to[i] = bins[0];
    |             ^^^^^^^
       Update a number with +=, -=, ++, --, &=, |=, ^= or bins[k] = Math.max(bins[k], x), and read it in a later launch."
  `);
});

test('a helper with no directive', async () => {
  const body = (i, { from, to }) => {
    'use kernel';
    to[i] = plain(from[i]);
  };
  expect(await refusalOf(body)).toMatchInlineSnapshot(`
    "line 3:13: cannot call plain: plain is not a kernel function
    |     to[i] = plain(from[i]);
    |             ^^^^^^^^^^^^^^
       If it is yours, start its body with 'use kernel'. If it has that line, the build step did not see its file. Run the script as \`node --import tilework/register main.ts\`, or add the plugin from 'tilework/plugin' to your bundler."
  `);
});

test('Math.random', async () => {
  const body = (i, { to }) => {
    'use kernel';
    to[i] = Math.random();
  };
  expect(await refusalOf(body)).toMatchInlineSnapshot(`
    "line 3:13: Math.random would give other numbers on each run
    |     to[i] = Math.random();
    |             ^^^^^^^^^^^^^
       Use random(seed, i, draw) from 'tilework'."
  `);
});

test('a function of the host', async () => {
  const body = (i, { to }) => {
    'use kernel';
    to[i] = Date.now();
  };
  expect(await refusalOf(body)).toMatchInlineSnapshot(`
    "line 3:13: cannot call Date.now: now is not a kernel function
    |     to[i] = Date.now();
    |             ^^^^^^^^^^
       If it is yours, start its body with 'use kernel'. If it has that line, the build step did not see its file. Run the script as \`node --import tilework/register main.ts\`, or add the plugin from 'tilework/plugin' to your bundler."
  `);
});

test('push', async () => {
  const body = (i) => {
    'use kernel';
    const found = [];
    found.push(i);
  };
  expect(await refusalOf(body)).toMatchInlineSnapshot(`
    "line 4:5: kernels cannot use an array's push
    |     found.push(i);
    |     ^^^^^^^^^^^^^
       An array keeps its length, as in Array(8).fill(0). Use a loop, or one of: map, forEach, reduce, some, every, findIndex, entries, fill."
  `);
});

test('map over holes', async () => {
  const body = () => {
    'use kernel';
    const squares = Array(4).map((_, k) => k * k);
  };
  expect(await refusalOf(body)).toMatchInlineSnapshot(`
    "line 3:21: JavaScript skips the entries of Array(n), which are holes
    |     const squares = Array(4).map((_, k) => k * k);
    |                     ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
       Use Array.from({ length: n }, (_, k) => ...)."
  `);
});

test('an array whose length is known only on the device', async () => {
  const body = (_, { from }) => {
    'use kernel';
    const sums = Array(from.length).fill(0);
  };
  expect(await refusalOf(body)).toMatchInlineSnapshot(`
    "line 3:18: a local array's length must be a whole number that is known while compiling
    |     const sums = Array(from.length).fill(0);
    |                  ^^^^^^^^^^^^^^^^^^
       Use a literal or a captured const."
  `);
});

test('an array that is too long', async () => {
  const body = () => {
    'use kernel';
    const sums = Array(1000).fill(0);
  };
  expect(await refusalOf(body)).toMatchInlineSnapshot(`
    "line 3:18: a local array holds at most 256 entries, and this has 1000
    |     const sums = Array(1000).fill(0);
    |                  ^^^^^^^^^^^
       Pass it in a buffer."
  `);
});

test('an operator on vectors', async () => {
  const body = (i, { bodies }) => {
    'use kernel';
    bodies[i].position += vec3(1, 0, 0);
  };
  expect(await refusalOf(body)).toMatchInlineSnapshot(`
    "line 3:5: expected a number, and found a vec3
    |     bodies[i].position += vec3(1, 0, 0);
    |     ^^^^^^^^^^^^^^^^^^
       Vectors have methods for arithmetic: a.add(b), a.mul(k), a.dot(b)."
  `);
});

test('a change to part of a vector', async () => {
  const body = (i, { bodies }) => {
    'use kernel';
    bodies[i].position.x = 0;
  };
  expect(await refusalOf(body)).toMatchInlineSnapshot(`
    "line 3:5: cannot change part of bodies[i].position: a vec3 is immutable
    |     bodies[i].position.x = 0;
    |     ^^^^^^^^^^^^^^^^^^^^
       Assign a new one, as in bodies[i].position = vec3(x, bodies[i].position.y, bodies[i].position.z)."
  `);
});

test('a misspelt field', async () => {
  const body = (i, { to, bodies }) => {
    'use kernel';
    to[i] = bodies[i].weight;
  };
  expect(await refusalOf(body)).toMatchInlineSnapshot(`
    "line 3:13: bodies[i] is a struct in a buffer, and has no 'weight' in a kernel
    |     to[i] = bodies[i].weight;
    |             ^^^^^^^^^^^^^^^^
       It has: mass, position."
  `);
});

test('a local with two kinds of value', async () => {
  const body = (i) => {
    'use kernel';
    let v = 0;
    if (i > 2) v = vec3(0, 0, 0);
  };
  expect(await refusalOf(body)).toMatchInlineSnapshot(`
    "line 4:16: this is a number on one path and a vec3 on another
    |     if (i > 2) v = vec3(0, 0, 0);
    |                ^^^^^^^^^^^^^^^^^
       Give it one kind of value on every path."
  `);
});

test('a function chosen on the device', async () => {
  const body = (i, { from, to }) => {
    'use kernel';
    to[i] = (i > 2 ? Math.abs : Math.sign)(from[i]);
  };
  expect(await refusalOf(body)).toMatchInlineSnapshot(`
    "line 3:14: cannot choose a function at run time
    |     to[i] = (i > 2 ? Math.abs : Math.sign)(from[i]);
    |              ^^^^^^^^^^^^^^^^^^^^^^^^^^^^
       Use each one in its own branch of an if."
  `);
});

test('a change to an object that may have two names', async () => {
  const body = (i) => {
    'use kernel';
    const [a, b] = [{ n: 0 }, { n: 0 }];
    const one = i > 2 ? a : b;
    one.n++;
  };
  expect(await refusalOf(body)).toMatchInlineSnapshot(`
    "line 5:5: cannot change an object that a run-time choice may have given a second name
    |     one.n++;
    |     ^^^^^
       Build a new object instead, as in best = { ...best, count: 1 }, or change its fields without reassigning it."
  `);
});

test('a change to a result that holds one object twice', async () => {
  const body = (i) => {
    'use kernel';
    const pair = (one) => [one, one];
    const [a, b] = i > 2 ? pair({ n: 0 }) : pair({ n: 1 });
    a.n++;
  };
  expect(await refusalOf(body)).toMatchInlineSnapshot(`
    "line 5:5: cannot change an object that a run-time choice may have given a second name
    |     a.n++;
    |     ^^^
       Build a new object instead, as in best = { ...best, count: 1 }, or change its fields without reassigning it."
  `);
});

test('a change to an object that was kept, and then returned on some paths', async () => {
  const body = (i) => {
    'use kernel';
    let kept = { n: 0 };
    const make = () => {
      kept = { n: 1 };
      if (i > 2) return kept;
      return { n: 2 };
    };
    const made = make();
    kept.n++;
  };
  expect(await refusalOf(body)).toMatchInlineSnapshot(`
    "line 10:5: cannot change an object that a run-time choice may have given a second name
    |     kept.n++;
    |     ^^^^^^
       Build a new object instead, as in best = { ...best, count: 1 }, or change its fields without reassigning it."
  `);
});

test('a reference to an element that has been replaced', async () => {
  const body = (i, { to, bodies }) => {
    'use kernel';
    const before = bodies[i];
    bodies[i] = { mass: 0, position: vec3(0, 0, 0) };
    to[i] = before.mass;
  };
  expect(await refusalOf(body)).toMatchInlineSnapshot(`
    "line 5:13: this names an element of bodies that an assignment may have replaced since
    |     to[i] = before.mass;
    |             ^^^^^^^^^^^
       A struct in a buffer is a reference. Take a copy first, as in { ...bodies[i] }, or index the buffer again."
  `);
});

test('var', async () => {
  const body = () => {
    'use kernel';
    var total = 0;
  };
  expect(await refusalOf(body)).toMatchInlineSnapshot(`
    "line 3:5: kernels cannot use \`var\`
    |     var total = 0;
    |     ^^^^^^^^^^^^^^
       Use const or let."
  `);
});

test('try', async () => {
  const body = (i, { to }) => {
    'use kernel';
    try {
      to[i] = 1;
    } catch {}
  };
  expect(await refusalOf(body)).toMatchInlineSnapshot(`
    "line 3:5: kernels cannot use this kind of statement
    |     try {
    |     ^^^^^
       They have if, switch, for, for…of, while, do, break, continue, return and throw."
  `);
});

test('a position in a launch over a count', async () => {
  const body = (i, { to }) => {
    'use kernel';
    to[i] = i.x;
  };
  expect(await refusalOf(body)).toMatchInlineSnapshot(`
    "line 3:13: i is a number, and has no 'x' in a kernel
    |     to[i] = i.x;
    |             ^^^
       An invocation gets { x, y } only from a launch over [nx, ny]."
  `);
});

test('lanes in an element kernel', async () => {
  const body = () => {
    'use kernel';
    forLanes(4, () => {});
  };
  expect(await refusalOf(body)).toMatchInlineSnapshot(`
    "line 3:5: this code already runs in lanes
    |     forLanes(4, () => {});
    |     ^^^^^^^^^^^^^^^^^^^^^
       Use a plain loop."
  `);
});

test('an assignment from lanes to a local around them', async () => {
  const body = () => {
    'use kernel';
    let total = 0;
    forLanes(9, (k) => {
      total += k;
    });
  };
  expect(await refusalOf(body, vertex)).toMatchInlineSnapshot(`
    "line 5:7: lanes run side by side, so they cannot assign to what is declared outside them
    |       total += k;
    |       ^^^^^
       Return the value from sumLanes, maxLanes or anyLane."
  `);
});

test('a sum over lanes that some lanes give nothing to', async () => {
  const body = () => {
    'use kernel';
    sumLanes(9, 0, (k) => (k > 3 ? k : undefined));
  };
  expect(await refusalOf(body, vertex)).toMatchInlineSnapshot(`
    "line 3:5: the body gives no value on some path
    |     sumLanes(9, 0, (k) => (k > 3 ? k : undefined));
    |     ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
       Return 0 from a lane that has nothing to add."
  `);
});

test('calls that multiply without bound', async () => {
  const body = (i, { to }) => {
    'use kernel';
    const fibonacci = (n) => (n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2));
    to[i] = fibonacci(23);
  };
  expect(await refusalOf(body)).toMatchInlineSnapshot(`
    "line 3:31: this kernel has more than 500000 expressions once its calls are inlined and its arrays unrolled
    |     const fibonacci = (n) => (n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2));
    |                               ^^^^^
       Call a large function from one place, in a loop, or split the kernel into several launches."
  `);
});

test('a kernel that the build step never saw', () => {
  const body = compileFunction("'use kernel';");
  const script = compileFunction('\n\nkernel({}, body);', ['kernel', 'body'], { filename: '/my work (2)/main.js' });
  expect(() => script(kernel, body)).toThrowErrorMatchingInlineSnapshot(`
    [KernelError: /my work (2)/main.js:3:1: the function given to kernel(...) was not captured
       3 | function () {
         | ^^^^^^^^^^^^^
       Start its body with 'use kernel'. If it has that line, the build step did not see its file. Run the script as \`node --import tilework/register main.ts\`, or add the plugin from 'tilework/plugin' to your bundler.]
  `);
});

test('the same buffer as input and output', () => {
  const both = devices[0].buffer(real, 8);
  const shift = kernel({ from: input(real), to: output(real) }, (i, { from, to }) => {
    'use kernel';
    to[i] = from[7 - i];
  });
  const launch = () => shift.over(8, { from: both, to: both });
  expect(launch).toThrow(KernelError);
  expect(launch).toThrow(
    /^test\/compiler\/refusals.test.ts:\d+:\d+: the same buffer is passed as 'from' \(input\) and as/,
  );
  expect(launch).toThrow(/\| +const shift = kernel.*\n.*\^\n +Use two buffers, or one inOut/);
});
