/** Every operation of the IR, as scalars and as vectors, on each instruction set, against its meaning in JavaScript. */
import { afterEach, describe, expect, test, vi } from 'vitest';
import { linkNative, openNative } from '#native';
import { Builder } from '#src/compiler/builder';
import { OPERATIONS } from '#src/compiler/operations';
import { ARRAY_CLASS } from '#src/data/layout';
import { COMPILER, requireCompiler } from '../support/devices.ts';

const INTEGERS = [
  0,
  1,
  -1,
  2,
  7,
  -7,
  31,
  32,
  33,
  65535,
  2 ** 24 + 1,
  0x80000081,
  2 ** 31 - 1,
  -(2 ** 31),
  123456789,
  -3,
];
const FLOATS = [
  0,
  -0,
  1,
  -1,
  0.5,
  -2.5,
  1 / 3,
  3,
  NaN,
  Infinity,
  -Infinity,
  1e-40,
  2 ** 31,
  -(2 ** 31),
  3e38,
  16777217.5,
];
const COUNT = 256;
const [FLOAT_TYPES, INTEGER_TYPES] = [
  ['f32', 'f64'],
  ['i32', 'u32'],
];
const NUMBERS = [...FLOAT_TYPES, ...INTEGER_TYPES];

/** Entry `k` of the three operands. The first two meet in every pair. */
const pick = (k, operand) => [k >> 4, k % 16, (k * 5 + (k >> 4)) % 16][operand];
const rounded = (type, value) => (type === 'bool' ? Number(Boolean(value)) : ARRAY_CLASS[type].of(value)[0]);
const inputOf = (type, operand, k) => rounded(type, (type[0] === 'f' ? FLOATS : INTEGERS)[pick(k, operand)]);

/** An expression is `[name, ...operands]`, or an input such as `f32:0`, or `['convert', operand, type]`. */
function expressions(): unknown[][] {
  const each = (types, names, count) =>
    types.flatMap((type) => names.map((name) => [name, ...[0, 1, 2].slice(0, count).map((k) => `${type}:${k}`)]));
  const masks = each(NUMBERS, ['less'], 2);
  const others = ['f32', 'f64'].map((type) => ['lessEqual', `${type}:2`, `${type}:0`]);
  return [
    ...each(NUMBERS, ['add', 'subtract', 'multiply', 'min', 'max', 'less', 'lessEqual', 'equal'], 2),
    ...each(FLOAT_TYPES, ['divide', 'lesser', 'greater'], 2),
    ...each(FLOAT_TYPES, ['negate', 'abs', 'sqrt', 'floor', 'ceil', 'trunc'], 1),
    ...each(INTEGER_TYPES, ['and', 'or', 'xor', 'shiftLeft', 'shiftRight'], 2),
    ...each(['i32'], ['leadingZeros', 'singleFromBits'], 1),
    ...each(['f64'], ['highWord', 'lowWord'], 1),
    ['bitsOfSingle', 'f32:0'],
    ['doubleFromWords', 'i32:0', 'i32:1'],
    ...INTEGER_TYPES.map((type) => ['quotient', `${type}:0`, ['max', `${type}:1`, 1]]),
    ...NUMBERS.flatMap((from) => ['f32', 'f64', 'i32'].map((to) => ['convert', `${from}:0`, to])),
    ...masks.flatMap((mask) => [
      ['not', mask],
      ['add', 'i32:0', ['keep', mask, 'i32:2']],
      ...NUMBERS.flatMap((type) => [
        ['select', mask, `${type}:2`, `${type}:1`],
        ['keep', mask, `${type}:2`],
      ]),
      ...others.flatMap((other) => [
        ...['and', 'or', 'xor', 'equal'].map((name) => [name, mask, other]),
        ['and', ['or', mask, other], ['not', other]],
        ['and', ['not', ['xor', mask, other]], ['or', mask, other]],
        ['select', mask, other, ['equal', 'i32:0', 'i32:2']],
      ]),
    ]),
  ];
}

function meaningOf(expression, k): { type: string; value: number } {
  if (typeof expression === 'number') return { type: 'i32', value: expression };
  if (typeof expression === 'string') {
    const [type, operand] = expression.split(':');
    return { type, value: inputOf(type, operand, k) };
  }
  const [name, ...rest] = expression;
  const operands = (name === 'convert' ? [rest[0]] : rest).map((operand) => meaningOf(operand, k));
  const { type: given } = operands[typeof rest.at(-1) === 'number' ? 0 : operands.length - 1];
  const { result, fold } = OPERATIONS[name];
  const type = result === 'same' ? given : result === 'given' ? rest[1] : result;
  const values = operands.map(({ value }) => value);
  const unspecified =
    name === 'convert' && given[0] === 'f' && type === 'i32' && !(values[0] >= -(2 ** 31) && values[0] < 2 ** 31);
  return { type, value: unspecified ? undefined : rounded(type, fold(values, given, type)) };
}

/** Runs `make` for each case and entry, and gives each case's results. */
async function evaluate<T>(backend, lanes: number, cases: T[], make): Promise<number[][]> {
  const memory = new WebAssembly.Memory({ initial: 32, maximum: 32, shared: true });
  const addressOf = (column) => 8 * COUNT * column;
  const inputColumn = (type, operand) => 3 * NUMBERS.indexOf(type) + Number(operand);
  for (const type of NUMBERS)
    for (const operand of [0, 1, 2]) {
      const values = Array.from({ length: COUNT }, (_, k) => inputOf(type, operand, k));
      new ARRAY_CLASS[type](memory.buffer, addressOf(inputColumn(type, operand))).set(values);
    }
  const builder = new Builder();
  const index = builder.emit({ kind: 'parameter', name: 'chunk' }, { type: 'i32' });
  const at = (column) => [builder.constant('i32', addressOf(column)), index];
  const build = (expression) => {
    if (typeof expression === 'number') return expression;
    if (typeof expression === 'string') {
      const [type, operand] = expression.split(':');
      return builder.emit(
        { kind: 'load', storage: type, stability: 'fixed' },
        { type, lanes, args: at(inputColumn(type, operand)) },
      );
    }
    const [name, ...rest] = expression;
    return name === 'convert' ? builder.convert(build(rest[0]), rest[1]) : builder.operation(name, ...rest.map(build));
  };
  for (const [k, item] of cases.entries()) {
    const args = [...at(12 + k), builder.toDouble(make(build, item, builder))];
    builder.emit({ kind: 'store', storage: 'f64', exclusive: true }, { lanes, args });
  }
  const run = linkNative((await backend.build(backend.emit(builder.finish()))).address, memory);
  for (let k = 0; k < COUNT; k += lanes) run(0, k, 0);
  return cases.map((_, k) => [...new Float64Array(memory.buffer, addressOf(12 + k), COUNT)]);
}

const entries = (make) => Array.from({ length: COUNT }, (_, k) => make(k));

/** Flags that take instruction sets away, and the most lanes that each leaves. */
const NARROWINGS = [
  ['', 16],
  ...(process.arch === 'x64'
    ? [
        ['-mno-avx512f', 8],
        ['-mno-avx', 4],
        ['-mno-sse4.1', 4],
      ]
    : []),
];

afterEach(() => vi.unstubAllEnvs());

describe.each(NARROWINGS)('with the flags "%s"', (flags, mostLanes) => {
  const open = (context) => {
    requireCompiler(context);
    vi.stubEnv('CC', `${COMPILER} ${flags}`);
    return openNative();
  };

  test('each operation keeps its meaning on edge values', async (context) => {
    const backend = await open(context);
    expect(backend.lanes).toBeLessThanOrEqual(mostLanes);
    const all = expressions();
    // A kernel of mostly f64s keeps its masks in another form.
    const doubles = all.filter((expression) => JSON.stringify(expression).match(/f64/g)?.length > 2);
    for (const [lanes, cases] of [
      [1, all],
      [backend.lanes, all],
      [backend.lanes, doubles],
    ]) {
      const results = await evaluate(backend, lanes, cases, (build, expression) => build(expression));
      for (const [j, expression] of cases.entries()) {
        const expected = entries((k) => meaningOf(expression, k).value ?? results[j][k]);
        const wrong = expected.findIndex((value, k) => !Object.is(value, results[j][k]));
        expect(results[j][wrong], `${JSON.stringify(expression)}, ${String(lanes)} lanes, entry ${wrong}`).toBe(
          expected[wrong],
        );
      }
    }
  });

  test('a multiply-add rounds once exactly where the backend says that it fuses', async (context) => {
    const backend = await open(context);
    for (const lanes of [1, backend.lanes]) {
      const results = await evaluate(backend, lanes, FLOAT_TYPES, (build, type) => {
        const [a, b] = [`${type}:0`, `${type}:1`];
        return build(['multiplyAdd', a, b, ['negate', ['multiply', a, b]]]);
      });
      // 3 times the float nearest to a third is not 1, but rounds to it.
      const entry = 16 * FLOATS.indexOf(3) + FLOATS.indexOf(1 / 3);
      expect(results.map((values) => values[entry])).toEqual(backend.fuses ? [2 ** -25, -(2 ** -54)] : [0, 0]);
    }
  });

  test.for(['f32', 'f64'])('lanes of %s and of its masks swap, rebuild and meet', async (type, context) => {
    const backend = await open(context);
    const { lanes } = backend;
    const mask = ['less', `${type}:0`, `${type}:1`];
    const distances = [1, 2, 4, 8].filter((distance) => distance < lanes);
    const cases = [`${type}:2`, mask].flatMap((expression) => {
      const at = (k) => meaningOf(expression, k).value;
      const first = (k) => k - (k % lanes);
      const vector = (builder, args) => builder.emit({ kind: 'vector' }, { type: args[0].type, lanes, args });
      const lane = (builder, value, k) =>
        builder.emit({ kind: 'extract', lane: k }, { type: value.type, args: [value] });
      return [
        ...distances.map((distance) => [
          (builder, value) => builder.emit({ kind: 'swap', distance }, { type: value.type, lanes, args: [value] }),
          (k) => at(k ^ distance),
        ]),
        [
          (builder, value) =>
            vector(
              builder,
              Array.from({ length: lanes }, (_, k) => lane(builder, value, lanes - 1 - k)),
            ),
          (k) => at(k ^ (lanes - 1)),
        ],
        [(builder, value) => vector(builder, [lane(builder, value, 3)]), (k) => at(first(k) + 3)],
        [(builder, value) => builder.get(builder.declare(value)), at],
        ...(expression === mask
          ? [
              [
                (builder, value) => vector(builder, [builder.any(value)]),
                (k) =>
                  Number(
                    entries(at)
                      .slice(first(k), first(k) + lanes)
                      .includes(1),
                  ),
              ],
            ]
          : []),
      ].map(([make, meaning]) => ({ expression, make, meaning }));
    });
    const results = await evaluate(backend, lanes, cases, (build, { expression, make }, builder) =>
      make(builder, build(expression)),
    );
    expect(results).toEqual(cases.map(({ meaning }) => entries(meaning)));
  });
});
