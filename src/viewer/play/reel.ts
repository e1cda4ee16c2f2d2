/** A *reel* is particles that can move on: a simulation, or a trajectory. Its calls are made one at a time. */

import type { Device } from '../../devices/device.ts';
import type { Box } from '../../formats/frame.ts';
import type { ImplicitFunction } from '../../geometry/implicit-function.ts';
import type { Force } from '../../particles/forces/force.ts';
import type { Region } from '../../tiles/space.ts';

export interface Reel {
  /** What runs it, or what it is read from. */
  readonly detail: string;
  /** Steps may pass unseen. Every frame is shown. */
  readonly unit: 'step' | 'frame';
  /** The step or the frame that it is at, from 0. */
  readonly index: number;
  readonly count: number;
  readonly box: Box | undefined;
  readonly fields: readonly string[];
  /** The names of types 1, 2 and so on. */
  readonly species?: readonly string[];
  readonly forces: readonly Force[];
  /** What shapes need, which only a simulation has. */
  readonly setting?: { readonly device: Device; readonly time: number; readonly walls: readonly ImplicitFunction[] };
  /** False, and nothing changes, at the end. */
  advance(count: number): Promise<boolean>;
  /** A flat array, which holds until the field is next read. */
  read(field: string): Promise<ArrayLike<number>>;
  tiles(): Promise<readonly Region[]>;
  observe(): Promise<Record<string, number>>;
  /** Absent where it cannot start again. */
  readonly restart?: () => Promise<void>;
  close(): Promise<void>;
}
