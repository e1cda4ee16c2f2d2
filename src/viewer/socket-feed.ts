/**
 * A feed from a player across a WebSocket. The page sends commands and `{ "type": "pull" }` as JSON. Each pull is
 * answered by two messages: the status as JSON, and then the particles.
 */

import type { Feed, Snapshot, Status } from './feed.ts';

export async function openSocketFeed(url: string | URL): Promise<Feed> {
  const socket = new WebSocket(url);
  socket.binaryType = 'arraybuffer';
  let status: Status;
  let ending: Error | undefined;
  let waiting: { resolve(snapshot: Snapshot): void; reject(error: Error): void } | undefined;
  socket.addEventListener('message', ({ data }: MessageEvent<string | ArrayBuffer>) => {
    if (typeof data === 'string') status = JSON.parse(data) as Status;
    else waiting?.resolve({ status, particles: new Float32Array(data) });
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
