/** `tilework/formats`: particle files in, frames out, and back. */

export { FileError } from './file-error.ts';
export type { Box, Frame, FrameFields, LoadedFields, LoadedFrame, PairCoefficients, Triple } from './frame.ts';
export type { AtomStyle } from './lammps/atom-style.ts';
export { type ReadOptions, readFrame, readFrames } from './read.ts';
export type { Source } from './source.ts';
export { openTrajectory, type TrajectoryOptions, type TrajectoryWriter } from './trajectory.ts';
export type { FrameInfo } from './xyz/extended-xyz.ts';
