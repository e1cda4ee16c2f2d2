import { inspect } from 'node:util';
import { array, createDevice, f32, f64, i32, input, kernel, output, struct, vec2 } from 'tilework';
import { expect, onTestFinished, test, vi } from 'vitest';

test('console.log in a kernel shows the values of buffers and references', async () => {
  const Body = struct({ at: vec2, tags: array(i32, 2) });
  const show = kernel({ bodies: input(Body) }, (i, { bodies }) => {
    'use kernel';
    console.log(i, bodies);
  });
  const lines = [];
  const log = vi
    .spyOn(console, 'log')
    .mockImplementation((...values) => lines.push(inspect(values, { depth: 5, breakLength: 200 })));
  onTestFinished(() => log.mockRestore());
  const device = await createDevice({ kind: 'js' });
  await device.run(show.over(1, { bodies: device.buffer(Body, [{ at: vec2(1, 2), tags: [3, 4] }]) }));
  expect(lines.map((line) => line.replace(/\s+/g, ' '))).toEqual([
    '[ 0, [ { at: Vec2 { x: 1, y: 2 }, tags: [ 3, 4 ] } ] ]',
  ]);
});

test('arithmetic is in doubles, and a store rounds', async () => {
  const third = kernel({ one: f32, narrow: output(f32), wide: output(f64) }, (i, { one, narrow, wide }) => {
    'use kernel';
    narrow[i] = one / 3;
    wide[i] = one / 3;
  });
  const device = await createDevice({ kind: 'js' });
  const [narrow, wide] = [device.buffer(f32, 1), device.buffer(f64, 1)];
  await device.run(third.over(1, { one: 1, narrow, wide }));
  expect([...(await narrow.read()), ...(await wide.read())]).toEqual([Math.fround(1 / 3), 1 / 3]);
});

test('where the stack cannot tell two lines apart, the error says so', async () => {
  const pair = kernel({ values: input(i32), sums: output(i32) }, (i, { values, sums }) => {
    'use kernel';
    const first = values[i];
    sums[i] = first + values[i + 1];
  });
  const device = await createDevice({ kind: 'js' });
  const { stackTraceLimit } = Error;
  Error.stackTraceLimit = 0;
  const error = await device
    .run(pair.over(1, { values: device.buffer(i32, 1), sums: device.buffer(i32, 1) }))
    .catch((thrown) => thrown);
  Error.stackTraceLimit = stackTraceLimit;
  expect(error.reason).toBe('index 1 is out of range for values, which has length 1');
  expect(error.message).toMatch(/const first.*may be at a later line/s);
});
