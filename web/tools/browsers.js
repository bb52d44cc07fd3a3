// Installs what the browser tests need, where that can be done without asking anyone.

import { spawnSync } from 'node:child_process';
import { findBrowser } from './find-browser.js';
import { announce, findOnPath, run, runPackage, TaskError } from './shell.js';

const MESA_AND_DISPLAY = ['mesa-vulkan-drivers', 'libegl1', 'libgles2', 'libgl1-mesa-dri', 'xvfb'];

/**
 * @param {string} name
 * @returns {boolean}
 */
function isInstalled(name) {
  const { stdout } = spawnSync('dpkg-query', ['--status', name], { encoding: 'utf8' });
  return stdout?.includes('Status: install ok installed') ?? false;
}

/** @returns {string[] | undefined} the words that run apt-get as root, if that needs no password */
function aptAsRoot() {
  if (!findOnPath('apt-get')) return undefined;
  if (process.getuid?.() === 0) return ['apt-get'];
  return spawnSync('sudo', ['-n', 'true']).status === 0 ? ['sudo', '-n', 'apt-get'] : undefined;
}

function installFromApt() {
  const [program, ...words] = aptAsRoot() ?? [];
  if (!program) return;
  const missing = [
    ...(findBrowser('chromium') ? [] : ['chromium']),
    ...(findBrowser('firefox') ? [] : ['firefox-esr']),
    ...MESA_AND_DISPLAY.filter((name) => !isInstalled(name)),
  ];
  if (missing.length === 0) return;
  announce(`Installing ${missing.join(' ')}`);
  const env = { ...process.env, DEBIAN_FRONTEND: 'noninteractive' };
  run(program, [...words, 'update'], env);
  run(program, [...words, 'install', '-y', ...missing], env);
}

function installPlaywrightChromium() {
  if (findBrowser('chromium')) return;
  announce("Installing Playwright's Chromium");
  runPackage('playwright', ['install', 'chromium', '--no-shell']);
}

/** What cannot be installed is left to the tests, which say what they skip. */
export function installBrowsers() {
  for (const install of [installFromApt, installPlaywrightChromium]) {
    try {
      install();
    } catch (error) {
      if (!(error instanceof TaskError)) throw error;
      console.error(`rasterproof: ${error.message}; going on without it`);
    }
  }
}
