/** The bit patterns of floats. The compiler turns each of these into one instruction. */

const view = new DataView(new ArrayBuffer(8));

/** The bits of a number as an f32, as a signed integer. */
export function bitsOfSingle(value: number): number {
  view.setFloat32(0, value);
  return view.getInt32(0);
}

export function singleFromBits(bits: number): number {
  view.setInt32(0, bits);
  return view.getFloat32(0);
}

/** The sign, exponent and leading bits of a number as an f64, as a signed integer. */
export function highWord(value: number): number {
  view.setFloat64(0, value);
  return view.getInt32(0);
}

export function lowWord(value: number): number {
  view.setFloat64(0, value);
  return view.getInt32(4);
}

export function doubleFromWords(high: number, low: number): number {
  view.setInt32(0, high);
  view.setInt32(4, low);
  return view.getFloat64(0);
}

/** Whether the compiler holds this value as an f32, which it knows while compiling. JavaScript never does. */
export function isSingle(_value: number): boolean {
  return false;
}
