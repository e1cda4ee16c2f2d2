/**
 * A feed from a player across a WebSocket. The page sends commands and `{ "type": "pull" }` as JSON. Each pull is
 * answered by the status as JSON, and then by a message for each array that its `arrays` names.
 */

import type { Feed, Snapshot, Status, Surface } from './feed.ts';

type Heading = Status & { readonly arrays: readonly string[] };

/** The messages that carry a snapshot. */
export function messagesOf({ status, particles, sizes, surfaces }: Snapshot): (string | ArrayBufferView)[] {
  const arrays = new Map<string, ArrayBufferView>(Object.entries({ particles, ...(sizes && { sizes }) }));
  for (const [k, surface] of surfaces.entries())
    for (const name of ['vertices', 'triangles', 'lines'] as const)
      if (surface) arrays.set(`${name} ${k}`, surface[name]);
  return [JSON.stringify({ ...status, arrays: [...arrays.keys()] }), ...arrays.values()];
}

function snapshotOf({ arrays, ...status }: Heading, buffers: readonly ArrayBuffer[]): Snapshot {
  const named = (name: string): ArrayBuffer => buffers[arrays.indexOf(name)];
  const surfaceAt = (k: number): Surface => ({
    vertices: new Float32Array(named(`vertices ${k}`)),
    triangles: new Uint32Array(named(`triangles ${k}`)),
    lines: new Uint32Array(named(`lines ${k}`)),
  });
  return {
    status,
    particles: new Float32Array(named('particles')),
    sizes: arrays.includes('sizes') ? new Float32Array(named('sizes')) : undefined,
    surfaces: status.picture?.shapes.map((_, k) => (arrays.includes(`lines ${k}`) ? surfaceAt(k) : undefined)) ?? [],
  };
}

export async function openSocketFeed(url: string | URL): Promise<Feed> {
  const socket = new WebSocket(url);
  socket.binaryType = 'arraybuffer';
  let heading: Heading;
  let buffers: ArrayBuffer[] = [];
  let ending: Error | undefined;
  let waiting: { resolve(snapshot: Snapshot): void; reject(error: Error): void } | undefined;
  socket.addEventListener('message', ({ data }: MessageEvent<string | ArrayBuffer>) => {
    if (typeof data === 'string') [heading, buffers] = [JSON.parse(data) as Heading, []];
    else if (buffers.push(data) === heading.arrays.length) waiting?.resolve(snapshotOf(heading, buffers));
  });
  await new Promise((resolve, reject) => {
    socket.addEventListener('open', resolve);
    socket.addEventListener('close', ({ reason }) => {
      ending = new Error(`The connection to \`tilework view\` has closed${reason ? `: ${reason}` : ''}.`);
      (waiting?.reject ?? reject)(ending);
    });
  });
  const send = (message: object): void => {
    if (socket.readyState === WebSocket.OPEN) socket.send(JSON.stringify(message));
  };
  return {
    pull: () =>
      new Promise((resolve, reject) => {
        if (ending) reject(ending);
        waiting = { resolve, reject };
        send({ type: 'pull' });
      }),
    send,
    close: async () => socket.close(),
  };
}
