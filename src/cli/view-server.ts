/**
 * The server of `tilework view`: one page, the view's scripts, and a WebSocket for each page's feed.
 *
 * Any site that the user visits can send requests to a port on loopback, and by pointing its own name there (DNS
 * rebinding) can read the answers too. So a request must name loopback as its Host, and come from no other Origin.
 */

import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { fileURLToPath } from 'node:url';
import sirv from 'sirv';
import { WebSocketServer } from 'ws';
import type { Player } from '../viewer/play/player.ts';
import { relayFeed } from './view-socket.ts';

export interface ViewServer {
  readonly url: string;
  close(): Promise<void>;
}

const ADDRESS = '127.0.0.1';
/** Any port, since an SSH tunnel may have another at its near end. */
const LOOPBACK_HOST = /^(127\.0\.0\.1|localhost)(:\d+)?$/;
const LONGEST_MESSAGE = 4096;

const PAGES = new Map([
  [
    '/',
    {
      type: 'text/html',
      text: `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Tilework</title>
<link rel="icon" href="data:,">
<script type="module" src="main.js"></script>
<body></body>
</html>`,
    },
  ],
  [
    '/main.js',
    {
      type: 'text/javascript',
      text: `import { connectView } from './viewer.js';
document.body.style.cssText = 'margin: 0; height: 100dvh';
connectView(document.body, \`ws://\${location.host}/feed\`);`,
    },
  ],
]);

const HEADERS = new Map([
  ['Content-Security-Policy', "default-src 'self'; img-src data:; frame-ancestors 'none'"],
  ['Cross-Origin-Resource-Policy', 'same-origin'],
  ['X-Content-Type-Options', 'nosniff'],
  ['Cache-Control', 'no-store'],
]);

export async function serveView(player: Player, port: number): Promise<ViewServer> {
  // sirv lists the folder once, and never makes a path from a request.
  const scripts = sirv(fileURLToPath(new URL('../browser/', import.meta.url)));
  const server = createServer((request, response) => {
    response.setHeaders(HEADERS);
    if (!isOurs(request)) return answer(response, 403, 'text/plain', 'Only pages from this address are served.');
    if (request.method !== 'GET' && request.method !== 'HEAD') return answer(response, 405, 'text/plain', 'Use GET.');
    const page = PAGES.get(request.url?.split('?')[0] ?? '');
    if (page) return answer(response, 200, page.type, page.text);
    scripts(request, response);
  });
  const sockets = new WebSocketServer({ noServer: true, path: '/feed', maxPayload: LONGEST_MESSAGE });
  server.on('upgrade', (request, socket, head) => {
    // A browser always names the origin of a WebSocket.
    if (isOurs(request) && request.headers.origin !== undefined)
      return sockets.handleUpgrade(request, socket, head, (opened) => relayFeed(player.connect(), opened));
    socket.on('error', () => socket.destroy());
    socket.end('HTTP/1.1 403 Forbidden\r\nConnection: close\r\nContent-Length: 0\r\n\r\n', () => socket.destroy());
  });
  await once(server.listen(port, ADDRESS), 'listening').catch((error: NodeJS.ErrnoException) => {
    const reason = error.code === 'EADDRINUSE' ? 'it is in use' : error.message;
    throw new Error(`cannot listen on port ${port}: ${reason}. Give another --port, or none.`, { cause: error });
  });
  return {
    url: `http://${ADDRESS}:${(server.address() as AddressInfo).port}/`,
    async close() {
      const closed = once(server.close(), 'close');
      for (const socket of sockets.clients) socket.terminate();
      server.closeAllConnections();
      await closed;
    },
  };
}

function isOurs({ headers: { host = '', origin } }: IncomingMessage): boolean {
  return LOOPBACK_HOST.test(host) && (origin === undefined || origin === `http://${host}`);
}

function answer(response: ServerResponse, status: number, type: string, text: string): void {
  response.writeHead(status, { 'Content-Type': `${type}; charset=utf-8` }).end(text);
}
