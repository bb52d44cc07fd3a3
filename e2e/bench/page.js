// How long a person waits on the page, with the two-box scene on SwiftShader.

import { launchStack, servePage } from '../../dist/node/internals.js';
import { median } from './timing.js';

const LOADS = 5;
const DRAGS = 9;

/** Runs in the page before its own code. */
function record() {
  window.marks = { verdicts: [], releases: [], longTasks: [] };
  new MutationObserver((changes) => {
    const fresh = changes.some(
      ({ target, oldValue }) => oldValue !== 'pass' && target.dataset.verdict === 'pass',
    );
    if (fresh) window.marks.verdicts.push(performance.now());
  }).observe(document, {
    subtree: true,
    attributeFilter: ['data-verdict'],
    attributeOldValue: true,
  });
  window.addEventListener(
    'pointerup',
    (event) => window.marks.releases.push(event.timeStamp),
    true,
  );
  new PerformanceObserver((list) => window.marks.longTasks.push(...list.getEntries())).observe({
    type: 'longtask',
  });
}

export async function page() {
  const server = await servePage(0);
  const browser = await launchStack('swiftshader');
  try {
    const verdicts = (tab, count) =>
      tab.waitForFunction((least) => window.marks.verdicts.length >= least, count);
    const loads = [];
    let tab;
    for (let load = 0; load < LOADS; load++) {
      await tab?.close();
      tab = await browser.newPage({ viewport: { width: 1440, height: 900 } });
      await tab.addInitScript(record);
      await tab.goto(server.url);
      await verdicts(tab, 1);
      loads.push(await tab.evaluate(() => window.marks.verdicts[0]));
    }

    const { x, y, width, height } = await tab
      .getByRole('slider', { name: 'Size', exact: true })
      .boundingBox();
    for (let drag = 1; drag <= DRAGS; drag++) {
      await tab.mouse.move(x + width * 0.1, y + height / 2);
      await tab.mouse.down();
      await tab.mouse.move(x + width * (0.3 + 0.04 * drag), y + height / 2, { steps: 30 });
      await tab.mouse.up();
      await verdicts(tab, drag + 1);
    }
    const { releases, longTasks } = await tab.evaluate(() => ({
      releases: window.marks.releases.map((at, i) => window.marks.verdicts[i + 1] - at),
      longTasks: window.marks.longTasks.filter(
        ({ startTime }) => startTime > window.marks.verdicts[0],
      ).length,
    }));
    return {
      figures: [
        {
          what: `load to first verdict, cold cache, median of ${LOADS}`,
          value: median(loads),
          unit: 'ms',
        },
        {
          what: `slider release to verdict, median of ${DRAGS}`,
          value: median(releases),
          unit: 'ms',
        },
        { what: `main-thread tasks over 50 ms in ${DRAGS} drags`, value: longTasks, unit: 'tasks' },
      ],
    };
  } finally {
    server.close();
    await browser.close();
  }
}
