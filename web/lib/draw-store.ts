// The cache of costly draws and checks, on disk. Whatever goes wrong with it, the work is done instead.

import { createCipheriv, createHash, randomUUID } from 'node:crypto';
import {
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  utimesSync,
  writeFileSync,
} from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';

const DIGEST_BYTES = 32;
const MAX_BYTES = 512e6;
/** The folder may hold other files, which are left alone. */
const OWN_NAME = /^[0-9a-f]{64}\.draw(\.[0-9a-f-]{36})?$/;

function digestOf(parts: readonly (string | Uint8Array)[]): Buffer {
  const hash = createHash('sha256');
  for (const part of parts) hash.update(part);
  return hash.digest();
}

/** GMAC has 128 bits, and gets through a texture several times as fast as SHA-256. */
function tagOf(key: Uint8Array, bytes: Uint8Array): Buffer {
  const mac = createCipheriv('aes-256-gcm', key, new Uint8Array(12)).setAAD(bytes);
  mac.final();
  return mac.getAuthTag();
}

function unlessItFails<T>(work: () => T): T | undefined {
  try {
    return work();
  } catch {
    return undefined;
  }
}

/** Nothing if the cache is switched off. */
export function drawStoreFolder(): string | undefined {
  const { RASTERPROOF_DRAW_CACHE: given, XDG_CACHE_HOME: caches } = process.env;
  if (given === 'off') return undefined;
  return given || join(caches || join(homedir(), '.cache'), 'rasterproof', 'draws');
}

/** A file holds a digest of its key and its entry, and then the entry. */
export class DrawStore {
  private readonly build: Buffer;
  /** Since the folder was last held to its limit. */
  private bytesWritten = Infinity;

  constructor(
    private readonly folder: string,
    core: Uint8Array,
    private readonly maxBytes = MAX_BYTES,
  ) {
    this.build = digestOf([core]);
  }

  keyOf(parts: Uint8Array[]): string {
    return digestOf(parts.map((part) => tagOf(this.build, part))).toString('hex');
  }

  read(key: string): Uint8Array | undefined {
    const file = unlessItFails(() => readFileSync(this.pathOf(key)));
    const entry = file?.subarray(DIGEST_BYTES);
    if (!entry || !file?.subarray(0, DIGEST_BYTES).equals(digestOf([key, entry]))) return undefined;
    const now = new Date();
    unlessItFails(() => utimesSync(this.pathOf(key), now, now));
    return entry;
  }

  /** Another process reads either the whole file or none. */
  write(key: string, entry: Uint8Array): void {
    if (entry.length > this.maxBytes / 8) return;
    const temporary = `${this.pathOf(key)}.${randomUUID()}`;
    unlessItFails(() => {
      mkdirSync(this.folder, { recursive: true });
      writeFileSync(temporary, Buffer.concat([digestOf([key, entry]), entry]));
      renameSync(temporary, this.pathOf(key));
    });
    this.bytesWritten += entry.length;
    if (this.bytesWritten > this.maxBytes / 8) unlessItFails(() => this.dropLeastRecentlyUsed());
  }

  /** The report of `check`, unless it has passed this very recording before. */
  checkOnce(recording: Uint8Array, check: () => string): string {
    const key = digestOf(['check', this.build, recording]).toString('hex');
    const known = this.read(key);
    if (known) return Buffer.from(known).toString();
    const report = check();
    if (JSON.parse(report).verdict === 'pass') this.write(key, Buffer.from(report));
    return report;
  }

  private pathOf(key: string): string {
    return join(this.folder, `${key}.draw`);
  }

  /** It leaves room for what may be written before the next time. */
  private dropLeastRecentlyUsed(): void {
    this.bytesWritten = 0;
    const files = readdirSync(this.folder)
      .filter((name) => OWN_NAME.test(name))
      .map((name) => join(this.folder, name))
      .map((path) => ({ path, size: 0, mtimeMs: 0, ...statSync(path, { throwIfNoEntry: false }) }))
      .sort((a, b) => b.mtimeMs - a.mtimeMs);
    let room = this.maxBytes * (7 / 8);
    for (const { path, size } of files) {
      room -= size;
      if (room < 0) rmSync(path, { force: true });
    }
  }
}
