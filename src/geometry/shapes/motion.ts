/** Tells the shapes that stay where they are, so that what is worked out from one can be kept. */

import { ImplicitFunction } from '../implicit-function.ts';
import { Complement, Difference, Intersection, Union } from './booleans.ts';
import { Transformed } from './rigid.ts';

/** A class that it does not know moves if it has a `valueAt` of its own. */
export function canMove(shape: ImplicitFunction): boolean {
  if (shape instanceof Union || shape instanceof Intersection) return shape.shapes.some(canMove);
  if (shape instanceof Difference) return canMove(shape.shape) || canMove(shape.minus);
  if (shape instanceof Complement || shape instanceof Transformed) return canMove(shape.shape);
  return shape.valueAt !== ImplicitFunction.methods.valueAt.default;
}
