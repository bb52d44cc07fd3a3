import { expect, test } from 'vitest';
import { csv } from '../report/files.ts';
import { junit } from '../report/junit.ts';
import { overallVerdict } from '../report/types.ts';
import { verifyHtml } from '../report/verify-html.ts';
import { resolvePath } from '../scene/files.ts';

test('names stay text in HTML and XML', () => {
  const name = '<script>"&\u0001';
  const report = {
    verdict: 'error',
    stack: name,
    browser: null,
    notes: [name],
    runs: [{ scene: name, verdict: 'error', reason: name }],
  };
  for (const text of [junit(report), verifyHtml(report, new Map(), { causes: [] })]) {
    expect(text).toContain('&#60;script&#62;&#34;&#38;\uFFFD');
    expect(text).not.toContain('<script');
  }
});

test('CSV quotes what needs it, and holds no formula', () => {
  expect(csv([['=1+1', 'a,"b"', -2]])).toBe(`'=1+1,"a,""b""",-2\r\n`);
});

test('a suite passes only when it has runs and all of them pass', () => {
  const of = (...verdicts) => overallVerdict(verdicts.map((verdict) => ({ verdict })));
  expect([of('pass', 'pass'), of('pass', 'error'), of('error', 'fail'), of()]).toEqual([
    'pass',
    'error',
    'fail',
    'error',
  ]);
});

test('references are relative to the file that makes them', () => {
  expect(resolvePath('models/a.obj', '.\\paints\\a.mtl')).toBe('models/paints/a.mtl');
  expect(resolvePath('scene.json', '../../a/../b.glb')).toBe('../../b.glb');
});
