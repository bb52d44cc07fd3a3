import {
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  utimesSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterEach, beforeEach, expect, test } from 'vitest';
import { DrawStore } from '../lib/draw-store.ts';

const CORE = Uint8Array.of(1);
const entryOf = (fill) => Buffer.alloc(1000, fill);
let folder = '';
beforeEach(() => {
  folder = mkdtempSync(join(tmpdir(), 'rasterproof-'));
});
afterEach(() => rmSync(folder, { recursive: true }));

test('an entry comes back whole, to the same build alone', () => {
  const [store, rival] = [0, 1].map(() => new DrawStore(folder, CORE));
  const key = store.keyOf([entryOf(1)]);
  expect(store.read(key)).toBeUndefined();
  for (const each of [store, rival]) each.write(key, entryOf(2));
  expect(store.read(key)).toEqual(entryOf(2));
  expect(readdirSync(folder)).toEqual([`${key}.draw`]);
  expect(new DrawStore(folder, Uint8Array.of(2)).keyOf([entryOf(1)])).not.toBe(key);
});

test('a damaged, cut or misplaced entry is a miss, and so is a folder that cannot be written', () => {
  const store = new DrawStore(folder, CORE);
  const [key, other] = [1, 2].map((fill) => store.keyOf([entryOf(fill)]));
  const path = join(folder, `${key}.draw`);
  store.write(key, entryOf(3));
  const whole = readFileSync(path);
  writeFileSync(join(folder, `${other}.draw`), whole);
  expect(store.read(other)).toBeUndefined();
  for (const bytes of [whole.with(500, 4), whole.subarray(0, 900), whole.subarray(0, 9), '']) {
    writeFileSync(path, bytes);
    expect(store.read(key)).toBeUndefined();
  }
  const blocked = new DrawStore(join(path, 'below'), CORE);
  blocked.write(key, entryOf(3));
  expect(blocked.read(key)).toBeUndefined();
});

test('the folder keeps to its limit, and to the entries that were used last', () => {
  writeFileSync(join(folder, 'notes.txt'), 'not ours');
  utimesSync(join(folder, 'notes.txt'), 0, 0);
  const store = new DrawStore(folder, CORE, 16_000);
  const keys = Array.from({ length: 40 }, (_, index) => store.keyOf([entryOf(index)]));
  for (const [index, key] of keys.entries()) {
    store.write(key, entryOf(index));
    utimesSync(join(folder, `${key}.draw`), index, index);
    expect(store.read(keys[0])).toEqual(entryOf(0));
    const sizes = readdirSync(folder).map((name) => statSync(join(folder, name)).size);
    expect(sizes.reduce((a, b) => a + b)).toBeLessThanOrEqual(16_000);
  }
  expect([1, 39].map((index) => store.read(keys[index]))).toEqual([undefined, entryOf(39)]);
  expect(readdirSync(folder)).toContain('notes.txt');
});

test('only a pass is remembered, for the very same recording and build', () => {
  const store = new DrawStore(folder, CORE);
  const [pass, fail, error] = ['pass', 'fail', 'error'].map(
    (verdict) => `{"verdict":"${verdict}"}`,
  );
  for (const report of [fail, error, pass])
    expect(store.checkOnce(entryOf(1), () => report)).toBe(report);
  expect(store.checkOnce(entryOf(1), () => fail)).toBe(pass);
  expect(store.checkOnce(entryOf(1).with(999, 0), () => fail)).toBe(fail);
  expect(new DrawStore(folder, Uint8Array.of(2)).checkOnce(entryOf(1), () => fail)).toBe(fail);
});
