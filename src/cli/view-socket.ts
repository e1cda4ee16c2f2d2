/** The server's end of a feed over a WebSocket. `viewer/socket-feed.ts` is the page's end, and describes the messages. */

import { promisify } from 'node:util';
import * as v from 'valibot';
import type { WebSocket } from 'ws';
import { CommandSchema, type Feed } from '../viewer/feed.ts';
import { messagesOf } from '../viewer/socket-feed.ts';

const Message = v.pipe(
  v.string(),
  v.parseJson(),
  v.union([v.strictObject({ type: v.literal('pull') }), CommandSchema]),
);
const POLICY_VIOLATION = 1008;

/** At most one snapshot is under way. The next is taken only once it is asked for, and the last has been sent. */
export function relayFeed(feed: Feed, socket: WebSocket): void {
  const send = promisify<string | ArrayBufferView>(socket.send.bind(socket));
  let isAsked = false;
  let isSending = false;
  const serve = async (): Promise<void> => {
    for (isSending = true; isAsked; ) {
      const snapshot = await feed.pull();
      isAsked = false;
      await Promise.all(messagesOf(snapshot).map((message) => send(message)));
    }
    isSending = false;
  };
  socket.on('message', (data: Buffer, isBinary) => {
    if (socket.readyState !== socket.OPEN) return;
    try {
      const message = v.parse(Message, isBinary ? data : data.toString());
      if (message.type !== 'pull') return feed.send(message);
      isAsked = true;
      if (!isSending) serve().catch(() => socket.terminate());
    } catch {
      socket.close(POLICY_VIOLATION, 'a message was not understood');
    }
  });
  // ws closes the connection itself, as for a message that is too long.
  socket.on('error', () => {});
  socket.on('close', () => void feed.close());
}
