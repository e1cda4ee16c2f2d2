/** A *recorder* writes a scene's trajectory. The file ends with a whole frame, even if a signal ends the run. */

import { accessError } from '../formats/file-error.ts';
import type { Frame, FrameFields } from '../formats/frame.ts';
import { openTrajectory, type TrajectoryWriter } from '../formats/trajectory.ts';
import { formatFrame } from '../formats/xyz/extended-xyz.ts';
import { speciesFrom } from '../formats/xyz/species.ts';
import type { Scene } from '../particles/scene.ts';

const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

/** Opening empties the file, so the format is first asked whether it would take `sample`. */
export async function openRecorder(
  { file, species }: NonNullable<Scene['trajectory']>,
  sample: Frame,
): Promise<TrajectoryWriter> {
  const speciesOf = speciesFrom(species);
  try {
    formatFrame({ ...sample, fields: writableFields(sample) }, {}, speciesOf);
  } catch (cause) {
    throw accessError(file, 'write', cause);
  }
  const writer = await openTrajectory(file, { species });
  let ending: Promise<unknown> | undefined;
  const close = (): Promise<void> =>
    writer.close().finally(() => {
      for (const signal of SIGNALS) process.off(signal, interrupt);
    });
  // Dying of the signal itself, and not with an exit code, is what tells a shell to stop its script too.
  const interrupt = (signal: NodeJS.Signals): void => {
    ending ??= close().finally(() => process.kill(process.pid, signal));
  };
  for (const signal of SIGNALS) process.on(signal, interrupt);
  return {
    async write(frame, info) {
      await (ending ?? writer.write({ ...frame, fields: writableFields(frame) }, info));
    },
    close,
  };
}

/** A force may give a field a name that the format reserves or cannot spell. Such a field gets a prefix. */
function writableFields({ count, fields: { position, ...others } }: Frame): FrameFields {
  const fields: { position: ArrayLike<number> } & Record<string, ArrayLike<number> | undefined> = { position };
  for (const [name, values] of Object.entries(others)) {
    let written = name;
    if (!isWritable(count, { ...fields, [name]: values })) written = `field_${name.replace(/\W/g, '_')}`;
    while (Object.keys(fields).some((taken) => taken.toLowerCase() === written.toLowerCase())) written += '_';
    fields[written] = values;
  }
  return fields;
}

/** Asks the format itself, about the first particle alone. */
function isWritable(count: number, fields: FrameFields): boolean {
  const firsts = Object.entries(fields).map(([name, values = []]) => [name, Array(values.length / count || 0).fill(1)]);
  try {
    formatFrame({ count: Math.min(1, count), fields: Object.fromEntries(firsts) as FrameFields }, {}, () => 'X');
    return true;
  } catch {
    return false;
  }
}
