// For tests that start Playwright in a project of their own.

import { findBrowser } from '../web/tools/find-browser.js';

/** Neither npm's nor Playwright's settings for this run may reach the ones started from it. */
export const cleanEnvironment = () =>
  Object.fromEntries(
    Object.entries(process.env).filter(
      ([name]) => !/^(npm_(package|lifecycle|config_local_prefix)|TEST_|PW_TEST|CI$)/.test(name),
    ),
  );

/** The project's configuration reads its launch options from `LAUNCH`. */
export async function nestedEnvironment() {
  const { STACKS } = await import('../dist/node/internals.js');
  const options = { ...STACKS.swiftshader.options, executablePath: findBrowser('chromium') };
  return { ...cleanEnvironment(), LAUNCH: JSON.stringify(options) };
}

/** From the output of the JSON reporter: the tries of each test, by its file, title and project. */
export function resultsOf({ stdout, stderr }) {
  if (!stdout.startsWith('{')) throw new Error(`Playwright did not run: ${stderr}${stdout}`);
  const { suites, errors } = JSON.parse(stdout);
  if (errors.length > 0) throw new Error(errors[0].message);
  const specsOf = ({ specs = [], suites = [] }) => [...specs, ...suites.flatMap(specsOf)];
  return Object.fromEntries(
    specsOf({ suites }).flatMap(({ file, title, tests }) =>
      tests.map(({ projectName, results }) => [
        [file, title, projectName].filter(Boolean).join(': '),
        results,
      ]),
    ),
  );
}
