/** A *decimal* is a number as C or Fortran prints it: `12`, `-.5`, `1.5e-3`, `1.5D-03`. */

const powersOfTen = [1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14];
const minus = 0x2d;
const point = 0x2e;
const zero = 0x30;
const nine = 0x39;

/** The double nearest to `text.slice(start, end)`, or NaN if that is not a decimal. It holds no blank. */
export function parseDecimal(text: string, start: number, end: number): number {
  const short = end - start <= powersOfTen.length ? parseShort(text, start, end) : Number.NaN;
  if (!Number.isNaN(short)) return short;
  // `Number` also takes 0x, 0b and 0o.
  if (text.charCodeAt(start + 1) > nine && /^0[xbo]/i.test(text.slice(start, end))) return Number.NaN;
  const value = Number(text.slice(start, end));
  return Number.isNaN(value) ? Number(text.slice(start, end).replace(/d/i, 'e')) : value;
}

/** The shortest decimal that reads back as the same double. */
export function formatDecimal(value: number): string {
  return Object.is(value, -0) ? '-0' : `${value}`;
}

/** Reads up to 15 digits with no exponent. Both operands are exact, so the division's one rounding is the right one. */
function parseShort(text: string, start: number, end: number): number {
  const negative = text.charCodeAt(start) === minus;
  let mantissa = 0;
  let hasDigit = false;
  let decimals = -1;
  for (let at = negative ? start + 1 : start; at < end; at++) {
    const code = text.charCodeAt(at);
    if (code >= zero && code <= nine) {
      mantissa = mantissa * 10 + (code - zero);
      hasDigit = true;
    } else if (code === point && decimals < 0) decimals = end - at - 1;
    else return Number.NaN;
  }
  if (!hasDigit) return Number.NaN;
  const magnitude = decimals > 0 ? mantissa / powersOfTen[decimals] : mantissa;
  return negative ? -magnitude : magnitude;
}
