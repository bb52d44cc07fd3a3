import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import { expect, test } from 'rasterproof/playwright';

/** Every request is answered here, so nothing listens at that address. */
export async function show(page, body) {
  await page.unrouteAll();
  await page.route('**', (route) => route.fulfill({ contentType: 'text/html', body }));
  await page.goto('http://localhost/');
  await page.waitForFunction('window.ready', null, { polling: 20 });
}

/** The message of an assertion that must fail. A test that fails would cost a new browser. */
export async function failure(assertion) {
  const error = await assertion.then(
    () => undefined,
    (thrown) => thrown,
  );
  expect(error, 'the assertion must fail').toBeDefined();
  return stripVTControlCharacters(error.message);
}

/** As if the run had been started with `--update-snapshots=MODE`. */
export async function updating(mode, assert) {
  const { config } = test.info();
  const before = config.updateSnapshots;
  config.updateSnapshots = mode;
  try {
    return await assert();
  } finally {
    config.updateSnapshots = before;
  }
}

export const write = (subject, ...args) =>
  updating('changed', () => expect(subject).toMatchRender(...args));

export const baseline = (...path) => join(`${test.info().file}-snapshots`, ...path);
export const isWritten = (name) =>
  ['png', 'txt'].map((kind) => existsSync(baseline(`${name}.${kind}`)));
export const attached = () =>
  test
    .info()
    .attachments.splice(0)
    .map(({ name }) => name)
    .sort();
