import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { dirname, join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { fileURLToPath } from 'node:url';
import sirv from 'sirv';

export const PAGE_FOLDER = join(dirname(fileURLToPath(import.meta.url)), '../page');

/** Files on their way between the command line and the runner page, under an unguessable path. */
export class Exchange {
  readonly path = `/exchange-${randomUUID()}/`;
  readonly files = new Map<string, Uint8Array>();

  take(name: string): Uint8Array {
    const bytes = this.files.get(name);
    if (!bytes) throw new Error(`the page did not send ${name}`);
    this.files.delete(name);
    return bytes;
  }

  async handle(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const name = decodeURIComponent(request.url?.slice(this.path.length) ?? '');
    if (request.method === 'PUT') this.files.set(name, await buffer(request));
    response.end(request.method === 'PUT' ? undefined : this.take(name));
  }
}

export interface PageServer {
  url: string;
  /** The one that it listens on. */
  address: string;
  close(): void;
}

/** Serves the built page on loopback alone. Port 0 takes any free one. */
export async function servePage(
  port: number,
  exchange?: Exchange,
  folder = PAGE_FOLDER,
): Promise<PageServer> {
  // With `dev`, a file is looked for when it is asked for, so the page may be rebuilt meanwhile.
  const files = sirv(folder, { etag: true, dev: true });
  const server = createServer((request, response) => {
    response.setHeader('Cross-Origin-Opener-Policy', 'same-origin');
    response.setHeader('Cross-Origin-Embedder-Policy', 'require-corp');
    if (exchange && request.url?.startsWith(exchange.path)) {
      exchange.handle(request, response).catch(() => response.writeHead(404).end());
    } else {
      files(request, response);
    }
  });
  await once(server.listen(port, '127.0.0.1'), 'listening');
  const bound = server.address() as AddressInfo;
  return {
    url: `http://127.0.0.1:${bound.port}/`,
    address: bound.address,
    close: () => server.close().closeAllConnections(),
  };
}
