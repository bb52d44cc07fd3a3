// Where the browsers are. The command line and the test set-up both ask here.

import { existsSync } from 'node:fs';
import { findOnPath } from './shell.js';

/** @typedef {'chromium' | 'firefox'} BrowserName */

const BROWSERS = {
  chromium: {
    setting: 'RASTERPROOF_CHROMIUM',
    programs: ['chromium', 'chromium-browser', 'google-chrome-stable', 'google-chrome'],
    places: [
      '/Applications/Google Chrome.app/Contents/MacOS/Google Chrome',
      '/Applications/Chromium.app/Contents/MacOS/Chromium',
      'C:\\Program Files\\Google\\Chrome\\Application\\chrome.exe',
    ],
  },
  firefox: {
    setting: 'RASTERPROOF_FIREFOX',
    programs: ['firefox-esr', 'firefox'],
    places: [
      '/Applications/Firefox.app/Contents/MacOS/firefox',
      'C:\\Program Files\\Mozilla Firefox\\firefox.exe',
    ],
  },
};

/**
 * The path that the setting gives, right or wrong; else the browser on PATH or in a usual place.
 * @param {BrowserName} name
 * @returns {string | undefined}
 */
export function findBrowser(name) {
  const { setting, programs, places } = BROWSERS[name];
  return (
    process.env[setting] || (findOnPath(...programs) ?? places.find((place) => existsSync(place)))
  );
}

/**
 * @param {BrowserName} name
 * @returns {string}
 */
export function settingOf(name) {
  return BROWSERS[name].setting;
}
