/** `tilework`: schemas, kernels, programs, devices and interfaces. */

export { KernelError } from './compiler/diagnostic.ts';
export type { Access, Elements, KernelArguments, Parameters, ReadonlyElements, Reduction } from './data/access.ts';
export {
  all,
  any,
  atomic,
  inOut,
  input,
  max,
  min,
  output,
  scatter,
  sum,
} from './data/access.ts';
export type { Contents, DeviceBuffer, Flat, FlatField, TileBuffer } from './data/buffer.ts';
export { Mat3, mat3 } from './data/matrix.ts';
export type { DeviceList, DeviceState, Target, VirtualObject, VirtualObjectTransfer } from './data/objects.ts';
export type {
  ArraySchema,
  HostValue,
  Implementer,
  Instance,
  InterfaceSchema,
  ListSchema,
  Method,
  Methods,
  Precision,
  ReadonlyValue,
  ScalarSchema,
  Schema,
  SharedValue,
  StructSchema,
  Value,
} from './data/schema.ts';
export { array, bool, f32, f64, i32, list, real, struct, u8, u16, u32 } from './data/schema.ts';
export type { Vec2Like, Vec3Like, Vec4Like } from './data/vector.ts';
export { Vec2, Vec3, Vec4, vec2, vec3, vec4 } from './data/vector.ts';
export { createDevice, type DeviceListing, type DeviceOptions, listDevices } from './devices/create-device.ts';
export type { Device, RunOptions } from './devices/device.ts';
export type { DeviceKind } from './devices/engine.ts';
export { random, randomBits, randomNormal } from './math/random.ts';
export { copy } from './program/copy.ts';
export { type Kernel, kernel, type Position } from './program/kernel.ts';
export type { HostArguments, LaunchSize } from './program/launch.ts';
export { type Flag, type Program, repeat, repeatWhile, sequence, when } from './program/program.ts';
export type { BaseClass } from './virtual/base-class.ts';
export { VirtualObjectCache } from './virtual/cache.ts';
export { defineInterface, type Interface, method } from './virtual/interface.ts';
