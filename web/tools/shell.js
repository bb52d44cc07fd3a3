// Running programs from the build scripts. These scripts start before `npm ci`, so they are plain
// JavaScript, and load a package only when they call it.

import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

const load = createRequire(import.meta.url);

/** The checkout's top folder. */
export const root = fileURLToPath(new URL('../..', import.meta.url));

/** A failure that one line explains. */
export class TaskError extends Error {}

/** @param {string} text */
export function announce(text) {
  console.error(`\n== ${text}`);
}

/**
 * The first of `names` that is an executable on PATH.
 * @param {...string} names
 * @returns {string | undefined}
 */
export function findOnPath(...names) {
  return names.map((name) => load('which').sync(name, { nothrow: true })).find(Boolean);
}

/**
 * As `spawnSync`, but it also runs the `.cmd` and `.bat` files that Windows has for many programs.
 * @param {string} program
 * @param {string[]} args
 * @param {import('node:child_process').SpawnSyncOptions} options
 * @returns {import('node:child_process').SpawnSyncReturns<string>}
 */
export function spawnProgram(program, args, options) {
  return load('cross-spawn').sync(program, args, { encoding: 'utf8', ...options });
}

/** It runs before any package is there, so the system's shell finds npm. */
export function installLockedPackages() {
  const command = 'npm ci --include=dev --ignore-scripts';
  const { status } = spawnSync(command, { cwd: root, shell: true, stdio: ['inherit', 2, 2] });
  if (status !== 0) throw new TaskError(`${command} failed`);
}

/**
 * Runs a program in the checkout. Its output goes to standard error, which keeps standard output
 * free for a task's result.
 * @param {string} program
 * @param {string[]} args
 * @param {NodeJS.ProcessEnv} [env]
 */
export function run(program, args, env = process.env) {
  const result = spawnProgram(program, args, { cwd: root, env, stdio: ['inherit', 2, 2] });
  if (result.error) throw new TaskError(`could not run ${program}: ${result.error.message}`);
  if (result.status !== 0) throw new TaskError(`${program} ${args.slice(0, 3).join(' ')} failed`);
}

/**
 * Runs a program that an npm package provides.
 * @param {string} name
 * @param {string[]} args
 * @param {NodeJS.ProcessEnv} [env]
 */
export function runPackage(name, args, env) {
  run(join(root, 'node_modules', '.bin', name), args, env);
}

/** How much of a failed task's output is shown again after another task's has buried it. */
const REPEATED_LINES = 80;

/**
 * Runs several of tasks.js's tasks at the same time. The first one's output shows as it comes, and
 * each other's once all have ended, so that no two are mixed. The output always ends with a failure,
 * if there was one: that is where a reader of a long log looks.
 * @param {...string} names
 */
export async function runTogether(...names) {
  const ended = await Promise.all(
    names.map(async (name, index) => {
      const child = spawn(process.execPath, ['web/tools/tasks.js', name], {
        cwd: root,
        stdio: ['ignore', 'pipe', 'pipe'],
      });
      /** @type {Buffer[]} */
      const chunks = [];
      for (const stream of [child.stdout, child.stderr]) {
        stream.on('data', (chunk) => chunks.push(chunk));
        if (index === 0) stream.pipe(process.stderr, { end: false });
      }
      const [status] = await once(child, 'close');
      return { name, status, output: Buffer.concat(chunks).toString() };
    }),
  );
  for (const { output } of ended.slice(1)) process.stderr.write(output);
  const failed = ended.filter(({ status }) => status !== 0);
  for (const { name, output } of failed.filter((task) => task !== ended.at(-1))) {
    announce(`The end of the output of ${name}`);
    process.stderr.write(output.split('\n').slice(-REPEATED_LINES).join('\n'));
  }
  if (failed.length > 0)
    throw new TaskError(`${failed.map(({ name }) => name).join(' and ')} failed`);
}
