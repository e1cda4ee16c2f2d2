/** `tilework/geometry`: shapes as implicit functions, and the filters that take any of them. */

export type { Face, Separation } from './face.ts';
export { type ContourOptions, contour, type Mesh } from './filters/contour.ts';
export { type ExtractedPoints, type ExtractOptions, extractPoints } from './filters/extract.ts';
export { type GridOptions, sampleGrid } from './filters/sample.ts';
export { ImplicitFunction, type Shape } from './implicit-function.ts';
export { Complement, Difference, Intersection, Union } from './shapes/booleans.ts';
export { CappedCylinder, Cone } from './shapes/capped.ts';
export { Box, Frustum, MultiPlane, Plane } from './shapes/flat.ts';
export { Moving, type Pose, Transformed } from './shapes/rigid.ts';
export { Capsule, Cylinder, Sphere, Torus } from './shapes/round.ts';
export { forEachFace } from './touch.ts';
