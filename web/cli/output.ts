// Where the command line's results go.

import { existsSync, mkdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { InputError, messageOf } from '../core/errors.ts';
import type { Verdict } from '../report/types.ts';
import { isInput } from './input.ts';
import { authorOf } from './own-reports.ts';

export const EXIT_STATUS: Record<Verdict | 'usage', number> = {
  pass: 0,
  fail: 1,
  usage: 2,
  error: 3,
};

/** Names from files and adapters must not steer the terminal. */
function printable(text: string): string {
  return text.replace(/(?!\n)\p{Cc}/gu, '\uFFFD');
}

export function print(text: string): void {
  console.log(printable(text));
}

export function progress(text: string): void {
  console.error(printable(text));
}

export function complain(text: string): void {
  progress(`rasterproof: ${text}`);
}

export function textTable(rows: (string | number)[][]): string {
  const width = (column: number): number =>
    Math.max(...rows.map((row) => String(row[column] ?? '').length));
  return rows
    .map((row) =>
      row
        .map((cell, column) => String(cell).padEnd(width(column)))
        .join('  ')
        .trimEnd(),
    )
    .join('\n');
}

export const VERDICT_FILES = ['report.json', 'report.html', 'junit.xml'];

/** The files in which each command leaves its verdict. */
export const REPORTS_OF = {
  verify: VERDICT_FILES,
  check: VERDICT_FILES,
  probes: VERDICT_FILES,
  merge: [...VERDICT_FILES, 'report.md'],
  diff: ['report.json', 'report.html'],
  lint: ['report.json', 'report.html', 'report.sarif'],
  dice: ['report.json'],
  experiments: ['experiments.json', 'experiments.html'],
};

/** Reports that the command is to read stay, with those beside them. */
export function removeOwnReports(folder: string, names: string[]): void {
  const files = names.map((name) => join(folder, name));
  if (files.some(isInput)) return;
  for (const file of files.filter((each) => authorOf(each) === 'us')) rmSync(file);
}

/** Tries it, since permissions do not tell the whole truth. The folder need not exist yet. */
function checkWritable(path: string): void {
  let folder = resolve(path);
  while (!existsSync(folder) && folder !== dirname(folder)) folder = dirname(folder);
  const trial = join(folder, `.rasterproof.${process.pid}.tmp`);
  try {
    writeFileSync(trial, '');
    rmSync(trial);
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    const reason = code === 'ENOTDIR' ? 'is a file' : `cannot be written to (${code})`;
    throw new InputError(`--out: ${folder} ${reason}. Choose another folder.`);
  }
}

export class OutFolder {
  /** Whether a command has got as far as making one. */
  static made = false;

  /**
   * Makes the folder at once, so that a bad path is refused before any work is done. Our earlier
   * `reports` are removed, so that a run that is cut short leaves no pass standing.
   */
  constructor(
    readonly path: string,
    reports: string[] = [],
  ) {
    OutFolder.made = true;
    if (path === '') throw new InputError('--out: needs the name of a folder');
    checkWritable(path);
    this.mustNotBeInput(...reports);
    try {
      mkdirSync(path, { recursive: true });
      removeOwnReports(path, reports);
    } catch (error) {
      throw new InputError(`--out: ${messageOf(error)}`);
    }
    const foreign = reports.map((name) => join(path, name)).find((file) => existsSync(file));
    if (foreign) {
      throw new InputError(
        `--out: ${foreign} is not a report of rasterproof's, so it is not replaced. Move it, or choose another folder.`,
      );
    }
  }

  /** `write` sees to this too. Calling it early spares the work. */
  mustNotBeInput(...names: string[]): void {
    const file = names.map((name) => join(this.path, name)).find(isInput);
    if (file) {
      throw new InputError(
        `--out: ${file} is an input of this command, so it is not replaced. Choose another place for the results.`,
      );
    }
  }

  remove(...names: string[]): void {
    this.mustNotBeInput(...names);
    for (const name of names) rmSync(join(this.path, name), { force: true });
  }

  /** A reader sees the old file or the new one, never a part. */
  write(name: string, contents: string | Uint8Array): void {
    this.mustNotBeInput(name);
    const file = join(this.path, name);
    const unfinished = `${file}.${process.pid}.tmp`;
    mkdirSync(dirname(file), { recursive: true });
    try {
      writeFileSync(unfinished, contents);
      renameSync(unfinished, file);
    } finally {
      rmSync(unfinished, { force: true });
    }
  }
}
