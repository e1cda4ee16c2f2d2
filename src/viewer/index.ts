/** `tilework/viewer`: a live view of a simulation, in a page. */

export type { Range } from './feed.ts';
export { connectView, type MountOptions, mountView, type View } from './mount.ts';
export type { Extent, Pointer, ViewOptions } from './options.ts';
