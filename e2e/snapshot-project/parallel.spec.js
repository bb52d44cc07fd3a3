import { existsSync, readdirSync, writeFileSync } from 'node:fs';
import { expect, test } from 'rasterproof/playwright';
import { glPage } from './pages.js';
import { baseline, show, updating } from './support.js';

test.describe.configure({ mode: 'parallel' });

for (const [own, other] of ['ab', 'ba']) {
  test(`worker ${own} writes and reads one baseline while worker ${other} does`, async ({
    page,
  }) => {
    await show(page, glPage('loop(() => app.draw(0.4))'));
    writeFileSync(`arrived-${own}`, '');
    await expect.poll(() => existsSync(`arrived-${other}`)).toBe(true);
    await updating('all', () => expect(page).toMatchRender('shared'));
    await expect(page).toMatchRender('shared');
    expect(readdirSync(baseline())).toEqual(expect.arrayContaining(['shared.png', 'shared.txt']));
  });
}
