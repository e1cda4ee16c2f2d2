/**
 * The functions that the compiler inlines for `Math.*` and for `%` on floats. An export with the name of a member of
 * `Math` stands for it. All of a call's arguments are floats of one format, and so is its result.
 */

export { exp, expm1 } from './exponential.ts';
export { acosh, asinh, atanh, cosh, sinh, tanh } from './hyperbolic.ts';
export { acos, asin, atan, atan2 } from './inverse-trigonometric.ts';
export { log, log1p, log2, log10 } from './logarithm.ts';
export { cbrt, hypot, pow } from './power.ts';
export { remainder } from './remainder.ts';
export { cos, sin, tan } from './trigonometric.ts';
