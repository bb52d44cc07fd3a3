import { expect } from '@playwright/test';

/** The page as a person meets it. */
export class Workbench {
  constructor(page, url) {
    Object.assign(this, { page, url, verdict: page.getByRole('region', { name: 'Verdict' }) });
  }

  async open(hash = '', verdict = 'pass') {
    await this.page.goto(this.url + hash);
    await this.expectVerdict(verdict);
  }

  expectVerdict(verdict) {
    return expect(this.verdict).toHaveAttribute('data-verdict', verdict);
  }

  press(name) {
    return this.page.getByRole('button', { name, exact: true }).click();
  }

  choose(name, option) {
    return this.page.getByRole('combobox', { name }).selectOption(option);
  }

  pick(name) {
    return this.page.getByRole('radio', { name, exact: true }).click();
  }

  pane(index) {
    return this.page.locator('.pane canvas').nth(index);
  }

  /** A pane's pixels, summed up: a hash, and the share of them that have a colour. */
  look(index, rgb = [0, 0, 0]) {
    return this.pane(index).evaluate(async (canvas, wanted) => {
      await new Promise(requestAnimationFrame);
      const { data } = canvas.getContext('2d').getImageData(0, 0, canvas.width, canvas.height);
      let [hash, matching, painted] = [0, 0, 0];
      for (let at = 0; at < data.length; at += 4) {
        hash = (Math.imul(hash, 31) + data[at] + 3 * data[at + 1] + 7 * data[at + 2]) | 0;
        painted += data[at + 3] === 255;
        matching += data[at + 3] === 255 && wanted.every((level, i) => data[at + i] === level);
      }
      return { hash, share: matching / painted };
    }, rgb);
  }

  async hash(index) {
    return (await this.look(index)).hash;
  }

  /** Does something, and waits for a pane to change. */
  async changes(index, act) {
    const before = await this.hash(index);
    await act();
    await expect.poll(() => this.hash(index)).not.toBe(before);
  }

  /** Presses at one share of an element's width and moves to another, without letting go. */
  async hold(locator, from, to, steps = 6) {
    await locator.scrollIntoViewIfNeeded();
    const { x, y, width, height } = await locator.boundingBox();
    await this.page.mouse.move(x + from * width, y + height / 2);
    await this.page.mouse.down();
    await this.page.mouse.move(x + to * width, y + height / 2, { steps });
  }

  async drag(locator, from, to) {
    await this.hold(locator, from, to);
    await this.page.mouse.up();
  }

  slider(name) {
    return this.page.getByRole('slider', { name, exact: true });
  }

  async type(name, value) {
    const box = this.box(name);
    await box.fill(String(value));
    await box.press('Enter');
  }

  box(name) {
    return this.page.getByRole('spinbutton', { name: `${name}, typed` });
  }

  get editor() {
    return this.page.getByRole('textbox', { name: 'Scene JSON' });
  }

  get scene() {
    return this.page.locator('#scene option:checked');
  }

  async pickFiles(files, button = 'Open files') {
    const [chooser] = await Promise.all([
      this.page.waitForEvent('filechooser'),
      this.press(button),
    ]);
    await chooser.setFiles(files);
  }

  async drop(paths) {
    const session = await this.page.context().newCDPSession(this.page);
    for (const type of ['dragEnter', 'dragOver', 'drop']) {
      await session.send('Input.dispatchDragEvent', {
        type,
        x: 300,
        y: 400,
        data: { items: [], files: paths, dragOperationsMask: 1 },
      });
    }
  }

  async download(name) {
    const [download] = await Promise.all([this.page.waitForEvent('download'), this.press(name)]);
    return download.path();
  }
}
