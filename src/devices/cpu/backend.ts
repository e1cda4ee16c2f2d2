/** A *backend* turns machine IR into code that the workers can call. */

import type { Block } from '../../compiler/ir.ts';
import type { DeviceKind } from '../engine.ts';
import type { Code } from './protocol.ts';

export interface Backend {
  readonly kind: DeviceKind;
  readonly lanes: number;
  /** Whether `a * b + c` rounds once. */
  readonly fuses: boolean;
  emit(body: Block): string;
  build(text: string): Promise<Code>;
  /** For builds that need the host's event loop to get under way: gives it a moment. */
  pause?(): Promise<void>;
}
