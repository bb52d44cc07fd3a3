// Finding and starting programs. Windows is played by a Node that is told it runs there.

import { execFileSync } from 'node:child_process';
import { cpSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { scratchFolder } from './scratch.ts';

const TOOLS = new URL('../tools/', import.meta.url);
const WINDOWS = "Object.defineProperty(process, 'platform', { value: 'win32' });";

function program(folder, name, script = '') {
  mkdirSync(dirname(join(folder, name)), { recursive: true });
  writeFileSync(join(folder, name), `#!/bin/sh\n${script}\n`, { mode: 0o755 });
  return join(folder, name);
}

const node = (code, env) =>
  execFileSync(process.execPath, ['--input-type=module', '-e', code], {
    env,
    encoding: 'utf8',
  }).trim();

const onWindows = (call, env) =>
  node(`${WINDOWS} const shell = await import('${TOOLS}shell.js'); ${call}`, {
    PATHEXT: '.cmd',
    ...env,
  });

test('on Windows a program is found by PATHEXT', () => {
  const folder = scratchFolder();
  const found = program(folder, 'emcmake.cmd');
  expect(onWindows("console.log(shell.findOnPath('emcmake'))", { PATH: folder })).toBe(found);
});

test.each([
  ["run('emcmake', ['cmake'])", /emcmake.*cmake/],
  ["runPackage('vite', ['--version'])", /\.bin.vite.*--version/],
  ['installLockedPackages()', /npm ci/],
])('on Windows %s goes through the shell, which runs .cmd files', (call, command) => {
  const folder = scratchFolder();
  program(folder, 'emcmake.cmd');
  const comspec = program(folder, 'cmd.exe', `printf '%s ' "$@" > "${folder}/asked"`);
  onWindows(`shell.${call}`, { PATH: folder, comspec });
  expect(readFileSync(join(folder, 'asked'), 'utf8')).toMatch(command);
});

test('the build installs its packages before it needs any', () => {
  const folder = scratchFolder();
  cpSync(TOOLS, join(folder, 'web/tools'), { recursive: true });
  writeFileSync(join(folder, 'package.json'), '{"type": "module"}');
  program(folder, 'npm', 'echo "asked for $1"; exit 1');
  const options = { cwd: folder, env: { PATH: folder }, stdio: 'pipe' };
  expect(() => execFileSync(process.execPath, ['web/tools/tasks.js', 'build'], options)).toThrow(
    'asked for ci',
  );
});

test.each([
  'local/Google/Chrome/Application/chrome.exe',
  'x86/Microsoft/Edge/Application/msedge.exe',
  'Applications/Google Chrome.app/Contents/MacOS/Google Chrome',
  'microsoft-edge',
])('the browser %s is found', (name) => {
  const folder = scratchFolder();
  const file = program(folder, name);
  const env = {
    PATH: folder,
    HOME: folder,
    LOCALAPPDATA: `${folder}/local`,
    'PROGRAMFILES(X86)': `${folder}/x86`,
  };
  expect(
    node(`console.log((await import('${TOOLS}find-browser.js')).findBrowser('chromium'))`, env),
  ).toBe(file);
});
