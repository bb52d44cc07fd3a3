import { existsSync } from 'node:fs';
import { expect, test } from 'rasterproof/playwright';
import { glPage } from './pages.js';
import { failure, show, write } from './support.js';

test('projects share a baseline, and are told if they draw different pictures', async ({
  page,
}, info) => {
  const isFirst = info.project.name === 'wide';
  await show(page, glPage(`loop(() => app.draw(${isFirst ? 0.4 : 0.6}))`));
  if (!isFirst)
    expect(await failure(expect(page).toMatchRender('both'))).toContain('The project "wide" draws');
  await write(page, 'both');
  expect(info.annotations).toHaveLength(isFirst ? 0 : 1);
  expect(existsSync('shots/both.png') && existsSync('shots/both.txt')).toBe(true);
});
