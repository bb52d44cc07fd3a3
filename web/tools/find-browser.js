// Where the browsers are. The command line and the test set-up both ask here.

import { homedir } from 'node:os';
import { join } from 'node:path';
import { findOnPath } from './shell.js';

/** @typedef {'chromium' | 'firefox'} BrowserName */

/** Where programs are installed: for one user, and then for all. */
function inProgramFolders(/** @type {string} */ onWindows, /** @type {string} */ onMac) {
  const { LOCALAPPDATA, PROGRAMFILES, 'PROGRAMFILES(X86)': programFiles32 } = process.env;
  return [
    ...[LOCALAPPDATA, PROGRAMFILES, programFiles32].flatMap((folder) =>
      folder ? join(folder, onWindows) : [],
    ),
    ...[homedir(), '/'].map((folder) => join(folder, 'Applications', onMac)),
  ];
}

const BROWSERS = {
  chromium: {
    setting: 'RASTERPROOF_CHROMIUM',
    places: () => [
      ...['chromium', 'chromium-browser', 'google-chrome-stable', 'google-chrome', 'chrome'],
      ...inProgramFolders(
        'Google/Chrome/Application/chrome.exe',
        'Google Chrome.app/Contents/MacOS/Google Chrome',
      ),
      ...inProgramFolders(
        'Chromium/Application/chrome.exe',
        'Chromium.app/Contents/MacOS/Chromium',
      ),
      ...['microsoft-edge-stable', 'microsoft-edge', 'msedge'],
      ...inProgramFolders(
        'Microsoft/Edge/Application/msedge.exe',
        'Microsoft Edge.app/Contents/MacOS/Microsoft Edge',
      ),
    ],
  },
  firefox: {
    setting: 'RASTERPROOF_FIREFOX',
    places: () => [
      ...['firefox-esr', 'firefox'],
      ...inProgramFolders('Mozilla Firefox/firefox.exe', 'Firefox.app/Contents/MacOS/firefox'),
    ],
  },
};

/**
 * The path that the setting gives, right or wrong; else the browser on PATH or in a usual place.
 * @param {BrowserName} name
 * @returns {string | undefined}
 */
export function findBrowser(name) {
  const { setting, places } = BROWSERS[name];
  return process.env[setting] || findOnPath(...places());
}

/**
 * @param {BrowserName} name
 * @returns {string}
 */
export function settingOf(name) {
  return BROWSERS[name].setting;
}
