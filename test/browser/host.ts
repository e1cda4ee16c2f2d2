/** A static *host* on loopback, and the headers that tests give it. Whatever these start ends with the test. */
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import sirv from 'sirv';
import { onTestFinished } from 'vitest';

export const ISOLATION = {
  'Cross-Origin-Opener-Policy': 'same-origin',
  'Cross-Origin-Embedder-Policy': 'require-corp',
};

/** The least that docs/browser.md says a page must allow. */
export function policy({ scripts = "'self' 'wasm-unsafe-eval'", workers = 'blob:' } = {}) {
  return {
    'Content-Security-Policy': `default-src 'self'; img-src data:; script-src ${scripts}; worker-src ${workers}`,
  };
}

/** Gives its origin. */
export async function host(folder: string, headers: Record<string, string>): Promise<string> {
  const files = sirv(folder, { dev: true });
  const server = createServer((request, response) =>
    files(request, response.setHeaders(new Map(Object.entries(headers)))),
  );
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => {
    server.close().closeAllConnections();
  });
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
}
