// What `toHaveScreenshot` makes of pairs of screenshots, by the comparator that it calls itself.

import { createRequire } from 'node:module';

const { getComparator } = createRequire(import.meta.url)('playwright-core/lib/coreBundle').utils;
const compare = getComparator('image/png');

const DEFAULT_THRESHOLD = 0.2;
const THRESHOLDS = [0, 0.002, 0.003, 0.004, 0.005, 0.007, 0.01, 0.02, 0.035, 0.05, 0.1, 0.2, 0.3];

function pixelsCounted({ screenshot, baseline }, threshold) {
  const message = compare(screenshot, baseline, { threshold })?.errorMessage ?? '0 pixels';
  const [, count] = message.match(/^(\d+) pixels/) ?? [];
  if (!count) throw new Error(`the screenshots could not be compared: ${message}`);
  return Number(count);
}

/**
 * Scores the default setting, and the one that catches most with no false alarm. For a threshold,
 * that has the least `maxDiffPixels` that every unchanged page passes. It is chosen once for all
 * the pages, and once for each. A trial is `{ page, screenshot, baseline }`.
 */
export function screenshotScores(regressed, unchanged) {
  const counted = (trials) =>
    trials.map((trial) => ({
      page: trial.page,
      pixelsAt: new Map(THRESHOLDS.map((at) => [at, pixelsCounted(trial, at)])),
    }));
  const [bad, good] = [counted(regressed), counted(unchanged)];

  const scoreOf = (isChosen, threshold, allowed) => {
    const [badPixels, goodPixels] = [bad, good].map((trials) =>
      trials.filter(isChosen).map(({ pixelsAt }) => pixelsAt.get(threshold)),
    );
    const maxDiffPixels = allowed ?? Math.max(...goodPixels);
    const alarms = (counts) => counts.filter((pixels) => pixels > maxDiffPixels).length;
    return {
      setting: `threshold ${threshold}, maxDiffPixels ${maxDiffPixels}`,
      caught: alarms(badPixels),
      falseAlarms: alarms(goodPixels),
    };
  };
  const bestOf = (isChosen) =>
    THRESHOLDS.map((at) => scoreOf(isChosen, at)).sort((a, b) => b.caught - a.caught)[0];

  const all = () => true;
  const [byDefault, best] = [scoreOf(all, DEFAULT_THRESHOLD, 0), bestOf(all)];
  const ofPages = [...new Set(good.map(({ page }) => page))].map((name) =>
    bestOf(({ page }) => page === name),
  );
  const total = (key) => ofPages.reduce((sum, score) => sum + score[key], 0);
  return [
    { ...byDefault, setting: `default: ${byDefault.setting}` },
    { ...best, setting: `best: ${best.setting}` },
    { setting: 'best for each page', caught: total('caught'), falseAlarms: total('falseAlarms') },
  ];
}
