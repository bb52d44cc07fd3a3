// Whether the linter, from one stack's recording, marks every pixel that another stack draws apart.

import { gunzipSync } from 'node:zlib';
import { decode } from 'fast-png';
import { useThreads, withCore } from '../../dist/node/internals.js';
import { loadAll, pagesAtHome, pagesElsewhere } from './engine-pages.js';

const VISIBLE_STEPS = 8;

function visiblyApart(...pngs) {
  const [a, b] = pngs.map((png) => decode(png));
  const channel = ({ data, channels }, pixel, c) => data[channels * pixel + c];
  return Array.from({ length: a.width * a.height }, (_, pixel) => pixel).filter((pixel) =>
    [0, 1, 2].some((c) => Math.abs(channel(a, pixel, c) - channel(b, pixel, c)) > VISIBLE_STEPS),
  );
}

export async function lintMaps() {
  const [homes, others] = [pagesAtHome(), pagesElsewhere()];
  await loadAll([...homes, ...others]);
  useThreads();
  const figures = [];
  for (const { page, recording, screenshot } of homes) {
    const { report, map } = await withCore((core, own) =>
      own(new core.RecordingFile(gunzipSync(recording))).lint(),
    );
    const { findings, noise } = JSON.parse(report);
    for (const { kind, source } of findings) console.error(`${page}: ${kind}: ${source}`);
    const isGray = (pixel) => map.rgba[4 * pixel] === map.rgba[4 * pixel + 2];
    for (const other of others.filter((each) => each.page === page)) {
      const apart = visiblyApart(screenshot, other.screenshot);
      const counts = { apart: apart.length, unmarked: apart.filter(isGray).length };
      figures.push({ page, stack: other.stack, findings: findings.length, noise, ...counts });
    }
  }
  const missed = figures.filter(({ unmarked }) => unmarked > 0);
  if (missed.length > 0) throw new Error(`the map misses pixels: ${JSON.stringify(missed)}`);
  return { figures };
}
