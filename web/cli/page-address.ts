// Turns the argument of `record` into an address that a browser can open.

import { once } from 'node:events';
import { readFileSync, statSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { basename, dirname, join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import sirv from 'sirv';
import { InputError } from '../core/errors.ts';
import { markAsInput } from './input.ts';

/** `suffix` is a file's query and fragment. */
export type PageSource = { url: string } | { file: string; suffix: string };

const isFile = (path: string): boolean =>
  statSync(path, { throwIfNoEntry: false })?.isFile() === true;

export function locatePage(text: string): PageSource {
  if (/^https?:\/\//i.test(text)) {
    if (!URL.canParse(text)) throw new InputError(`${text}: not a valid URL`);
    return { url: text };
  }
  if (isFile(text)) return { file: resolve(text), suffix: '' };
  const [, path = '', suffix = ''] = /^([^?#]*)(.*)$/s.exec(text) ?? [];
  const file = /^file:\/\/\//i.test(path) ? fileURLToPath(path) : path;
  if (!isFile(file)) throw new InputError(`${text}: no such file, and not an http or https URL`);
  return { file: resolve(file), suffix };
}

/** A file is served from its own folder, on loopback, until `work` is done. */
export async function withPageUrl<T>(
  source: PageSource,
  work: (url: string) => Promise<T>,
): Promise<T> {
  if ('url' in source) return work(source.url);
  const path = `/${encodeURIComponent(basename(source.file))}`;
  const page = readFileSync(source.file);
  const files = sirv(dirname(source.file), {
    dev: true,
    setHeaders: (_, served) => markAsInput(join(dirname(source.file), served)),
  });
  let host = '';
  const server = createServer((request, response) => {
    // Another site may point a name of its own at loopback, to read the folder.
    if (request.headers.host !== host) response.writeHead(403).end();
    else if (request.url?.split('?')[0] !== path) files(request, response);
    else response.writeHead(200, { 'Content-Type': 'text/html; charset=utf-8' }).end(page);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  host = `127.0.0.1:${(server.address() as AddressInfo).port}`;
  try {
    return await work(`http://${host}${path}${source.suffix}`);
  } finally {
    server.close().closeAllConnections();
  }
}
