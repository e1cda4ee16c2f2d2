/** The bytes of wasm's instructions on i32, i64, f32 and f64, alone or in vectors, from the specification's index. */

/** An opcode, which is a page's byte and a number in that page, or a number alone. */
export interface Opcode {
  readonly page?: number;
  readonly code: number;
}

/** Instructions with consecutive numbers: the first number, a prefix, and the rest of each name. `_` is a gap. */
type Run = readonly [first: number, prefix: string, names: string];

const ORDER = { integer: 'eq ne lt_s lt_u gt_s gt_u le_s le_u ge_s ge_u', float: 'eq ne lt gt le ge' };
const INTEGER = 'clz ctz popcnt add sub mul div_s div_u rem_s rem_u and or xor shl shr_s shr_u rotl rotr';
const FLOAT = 'abs neg ceil floor trunc nearest sqrt add sub mul div min max copysign';
const FLOAT_LANES = 'abs neg _ sqrt add sub mul div min max pmin pmax';
const LANE = 'extract_lane replace_lane';

const PLAIN: readonly Run[] = [
  [0x02, '', 'block loop if else _ _ _ _ _ end br br_if _ return'],
  [0x1a, '', 'drop select _ _ _ _ local.get local.set local.tee'],
  [0x28, '', 'i32.load i64.load f32.load f64.load _ i32.load8_u _ i32.load16_u'],
  [0x36, '', 'i32.store i64.store f32.store f64.store i32.store8 i32.store16'],
  [0x41, '', 'i32.const i64.const f32.const f64.const'],
  [0x45, 'i32.', `eqz ${ORDER.integer}`],
  [0x50, 'i64.', `eqz ${ORDER.integer}`],
  [0x5b, 'f32.', ORDER.float],
  [0x61, 'f64.', ORDER.float],
  [0x67, 'i32.', INTEGER],
  [0x79, 'i64.', INTEGER],
  [0x8b, 'f32.', FLOAT],
  [0x99, 'f64.', FLOAT],
  [0xa7, '', 'i32.wrap_i64 _ _ _ _ i64.extend_i32_s i64.extend_i32_u'],
  [0xb2, 'f32.', 'convert_i32_s convert_i32_u convert_i64_s convert_i64_u demote_f64'],
  [0xb7, 'f64.', 'convert_i32_s convert_i32_u convert_i64_s convert_i64_u promote_f32'],
  [0xbc, '', 'i32.reinterpret_f32 i64.reinterpret_f64 f32.reinterpret_i32 f64.reinterpret_i64'],
];

const SATURATING: readonly Run[] = [
  [0, 'i32.trunc_sat_', 'f32_s f32_u f64_s f64_u'],
  [4, 'i64.trunc_sat_', 'f32_s f32_u f64_s f64_u'],
];

const VECTOR: readonly Run[] = [
  [0x00, 'v128.', 'load _ _ _ _ _ _ _ _ load32_splat load64_splat store const'],
  [0x0d, '', 'i8x16.shuffle i8x16.swizzle _ _ i32x4.splat i64x2.splat f32x4.splat f64x2.splat'],
  [0x1b, 'i32x4.', LANE],
  [0x1d, 'i64x2.', LANE],
  [0x1f, 'f32x4.', LANE],
  [0x21, 'f64x2.', LANE],
  [0x37, 'i32x4.', ORDER.integer],
  [0x41, 'f32x4.', ORDER.float],
  [0x47, 'f64x2.', ORDER.float],
  [0x4d, 'v128.', 'not and andnot or xor bitselect any_true'],
  [0x56, 'v128.', 'load32_lane load64_lane _ _ store32_lane store64_lane load32_zero load64_zero'],
  [0x5e, '', 'f32x4.demote_f64x2_zero f64x2.promote_low_f32x4'],
  [0x67, 'f32x4.', 'ceil floor trunc nearest'],
  [0x74, 'f64x2.', 'ceil floor _ _ _ _ trunc'],
  [0x94, 'f64x2.', 'nearest'],
  [
    0xa0,
    'i32x4.',
    'abs neg _ all_true bitmask _ _ _ _ _ _ shl shr_s shr_u add _ _ sub _ _ _ mul min_s min_u max_s max_u',
  ],
  [0xc0, 'i64x2.', 'abs neg _ all_true bitmask _ _ _ _ _ _ shl shr_s shr_u add _ _ sub _ _ _ mul'],
  [0xe0, 'f32x4.', FLOAT_LANES],
  [0xec, 'f64x2.', FLOAT_LANES],
  [0xf8, 'i32x4.trunc_sat_', 'f32x4_s f32x4_u _ _ f64x2_s_zero f64x2_u_zero'],
  [0xfa, 'f32x4.convert_', 'i32x4_s i32x4_u'],
  [0xfe, 'f64x2.convert_low_', 'i32x4_s i32x4_u'],
];

const ATOMIC: readonly Run[] = 'load store rmw.add rmw.sub rmw.and rmw.or rmw.xor rmw.xchg rmw.cmpxchg'
  .split(' ')
  .map((name, k) => [0x10 + 7 * k, '', `i32.atomic.${name} i64.atomic.${name}`]);

function entriesOf(runs: readonly Run[], page?: number): [string, Opcode][] {
  return runs.flatMap(([first, prefix, names]) =>
    names
      .split(' ')
      .flatMap((name, k): [string, Opcode][] => (name === '_' ? [] : [[prefix + name, { page, code: first + k }]])),
  );
}

export const OPCODES: ReadonlyMap<string, Opcode> = new Map([
  ...entriesOf(PLAIN),
  ...entriesOf(SATURATING, 0xfc),
  ...entriesOf(VECTOR, 0xfd),
  ...entriesOf(ATOMIC, 0xfe),
]);
