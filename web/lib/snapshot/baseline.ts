// Reads and writes the two files of a baseline.

import { createHash, randomUUID } from 'node:crypto';
import { existsSync, mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { TestInfo } from '@playwright/test';
import { PNG } from 'pngjs';
import { messageOf } from '../../core/errors.ts';
import type { Picture } from '../../core/types.ts';
import type { SnapshotPlace } from './runner.ts';

export interface Baseline {
  image: Picture;
  text: string;
}

export type Stored =
  { state: 'missing' } | { state: 'damaged'; reason: string } | ({ state: 'whole' } & Baseline);

const isLfsPointer = (bytes: Buffer): boolean =>
  bytes.toString('latin1', 0, 64).includes('version https://git-lfs');

export function readBaseline(place: SnapshotPlace): Stored {
  const damaged = (reason: string): Stored => ({ state: 'damaged', reason });
  if (!existsSync(place.png)) return { state: 'missing' };
  if (!existsSync(place.text))
    return damaged(`${place.text} is missing. A baseline is two files, and both must be committed`);
  const [png, text] = [readFileSync(place.png), readFileSync(place.text)];
  const pointer = isLfsPointer(png) ? place.png : isLfsPointer(text) && place.text;
  if (pointer) return damaged(`${pointer} is a Git LFS pointer: run \`git lfs pull\``);
  try {
    const { width, height, data } = PNG.sync.read(png);
    const image = { width, height, rgba: new Uint8Array(data) };
    return { state: 'whole', image, text: text.toString() };
  } catch (error) {
    return damaged(`${place.png} is not a whole PNG file (${messageOf(error)})`);
  }
}

/** Says whether the file changed. Another worker reads either the old one or the new one. */
function replace(file: string, contents: Uint8Array): boolean {
  if (existsSync(file) && readFileSync(file).equals(contents)) return false;
  mkdirSync(dirname(file), { recursive: true });
  const temporary = join(dirname(file), `.${randomUUID()}.tmp`);
  try {
    writeFileSync(temporary, contents);
    renameSync(temporary, file);
  } finally {
    rmSync(temporary, { force: true });
  }
  return true;
}

/** The picture goes last, since a baseline exists once its picture does. */
export function writeBaseline(place: SnapshotPlace, png: Uint8Array, text: string): boolean {
  return [replace(place.text, Buffer.from(text)), replace(place.png, png)].includes(true);
}

/**
 * Another project that drew a different picture under this name in this run. The first to come
 * leaves a note in the output folder, which Playwright empties before each run.
 */
export function rivalProject(
  info: TestInfo,
  place: SnapshotPlace,
  image: Picture,
): string | undefined {
  if (info.config.projects.length < 2) return undefined;
  const digestOf = (data: string | Uint8Array): string =>
    createHash('sha1').update(data).digest('hex');
  const note = join(info.project.outputDir, '.rasterproof', digestOf(place.png));
  const own = [info.project.name, digestOf(image.rgba)];
  if (!existsSync(note)) replace(note, Buffer.from(JSON.stringify(own)));
  const [project, digest]: string[] = JSON.parse(readFileSync(note, 'utf8'));
  return project !== own[0] && digest !== own[1] ? project : undefined;
}
