// Small regressions caught and explained, and false alarms across stacks, beside toHaveScreenshot.
//
// Each page's baselines, ours and the screenshot, are taken on one stack. The regressions are drawn
// on that stack too, and the unchanged page on every stack.

import { gunzipSync } from 'node:zlib';
import { decode } from 'fast-png';
import { useThreads, withCore } from '../../dist/node/internals.js';
import { ENGINE_PAGES } from '../pages/regressions/index.js';
import { HOME, loadAll, pagesAtHome, pagesElsewhere } from './engine-pages.js';
import { screenshotScores } from './screenshots.js';

const LEAST_SHARE_RIGHT = 0.9;

const withSnapshot = ({ recording }, work) =>
  withCore((core, own) =>
    work(own(new core.Snapshot(own(new core.RecordingFile(gunzipSync(recording)))))),
  );

function pixelsThatDiffer(...pngs) {
  const [a, b] = pngs.map((png) => decode(png));
  let count = 0;
  for (let pixel = 0; pixel < a.width * a.height; pixel++)
    count += [0, 1, 2].some(
      (i) => a.data[a.channels * pixel + i] !== b.data[b.channels * pixel + i],
    );
  return count;
}

function isRight(change, { kind, ...patterns }) {
  return (
    change?.kind === kind &&
    Object.entries(patterns).every(([key, pattern]) => pattern.test(change[key] ?? ''))
  );
}

const isAlarm = ({ report }) => report.verdict !== 'pass';

function checkAnswer(regressed, unchanged) {
  const wrong = regressed.filter(({ right }) => !right);
  const tooManyWrong = regressed.length - wrong.length < LEAST_SHARE_RIGHT * regressed.length;
  const problems = [
    ['changes no pixel of the screenshot', regressed.filter(({ shown }) => shown === 0)],
    ['was not caught', regressed.filter(({ report }) => report.verdict !== 'fail')],
    ['is a false alarm', unchanged.filter((trial) => isAlarm(trial) || trial.report.pixels > 0)],
    ['has the wrong change first', tooManyWrong ? wrong : []],
  ].flatMap(([what, trials]) => trials.map(({ path, stack }) => `${path} on ${stack} ${what}`));
  if (problems.length > 0) throw new Error(problems.join('\n'));
}

export async function regressions() {
  const baselines = pagesAtHome();
  const regressed = ENGINE_PAGES.flatMap(({ name, regressions }) =>
    regressions.map((regression) => ({ ...regression, page: name, stack: HOME })),
  );
  const unchanged = pagesElsewhere();
  const trials = [...unchanged, ...regressed];
  await loadAll([...baselines, ...trials]);

  useThreads();
  for (const baseline of baselines) {
    const [image, text] = await withSnapshot(baseline, (snapshot) => [
      snapshot.image(),
      snapshot.baselineText(),
    ]);
    for (const trial of trials.filter(({ page }) => page === baseline.page)) {
      const report = JSON.parse(
        await withSnapshot(trial, (snapshot) => snapshot.compare(image, text).report),
      );
      const [change] = report.changes;
      Object.assign(trial, {
        report,
        baseline: baseline.screenshot,
        shown: pixelsThatDiffer(trial.screenshot, baseline.screenshot),
        right: trial.first && isRight(change, trial.first),
      });
      const said = `${trial.right === false ? 'WRONG: ' : ''}${change?.message ?? report.summary}`;
      console.error(`${trial.path} on ${trial.stack}: ${report.verdict}; ${said}`);
    }
  }
  checkAnswer(regressed, unchanged);

  const score = (checker, { caught, falseAlarms }, rightFirst = 0) => ({
    checker,
    regressions: regressed.length,
    caught,
    rightFirst,
    unchanged: unchanged.length,
    falseAlarms,
  });
  const [caught, falseAlarms] = [regressed, unchanged].map((all) => all.filter(isAlarm).length);
  return {
    figures: [
      score(
        'toMatchRender',
        { caught, falseAlarms },
        regressed.filter(({ right }) => right).length,
      ),
      ...screenshotScores(regressed, unchanged).map((each) =>
        score(`toHaveScreenshot, ${each.setting}`, each),
      ),
      ...unchanged.map(({ page, stack, shown, report }) => ({
        page,
        stack,
        screenshotPixels: shown,
        canonicalPixels: report.pixels,
      })),
      ...regressed.map(({ page, name, shown, report, right }) => ({
        page,
        regression: name,
        screenshotPixels: shown,
        canonicalPixels: report.pixels,
        firstChange: `${report.changes[0]?.kind ?? 'none'} ${report.changes[0]?.name ?? ''}`.trim(),
        right,
      })),
    ],
  };
}
