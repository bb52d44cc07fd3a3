// npm run bench -- [NAME...] [--json]

import { cpus } from 'node:os';
import { parseArgs } from 'node:util';
import { textTable } from '../../dist/node/internals.js';
import { failingChecks } from './checks.js';
import { diceReuse, micropolygons } from './dicing.js';
import { faults } from './faults.js';
import { lintMaps } from './lint-maps.js';
import { page } from './page.js';
import { regressions } from './regressions.js';
import { REPLAY } from './replay.js';
import { SPEED } from './speed.js';

/** Each gives `rows`, which are timed against a peer, or `figures`, which are not. */
const BENCHMARKS = {
  ...REPLAY,
  ...SPEED,
  'check-failing': failingChecks,
  'dice-reuse': diceReuse,
  page,
  faults,
  regressions,
  'lint-maps': lintMaps,
  micropolygons,
};

const { values, positionals } = parseArgs({
  options: { json: { type: 'boolean' } },
  allowPositionals: true,
});
const unknown = positionals.find((name) => !Object.hasOwn(BENCHMARKS, name));
if (unknown) {
  console.error(
    `no benchmark is called ${unknown}; there are: ${Object.keys(BENCHMARKS).join(', ')}`,
  );
  process.exit(2);
}

const report = {
  formatVersion: 1,
  machine: { cpu: cpus()[0]?.model, cores: cpus().length },
  rows: [],
  figures: [],
};
for (const name of positionals.length > 0 ? positionals : Object.keys(BENCHMARKS)) {
  console.error(`== ${name}`);
  const results = await BENCHMARKS[name]();
  for (const kind of ['rows', 'figures'])
    report[kind].push(...(results[kind] ?? []).map((entry) => ({ name, ...entry })));
}

if (values.json) {
  console.log(JSON.stringify(report, null, 2));
} else {
  console.log(
    `${report.machine.cpu}, ${report.machine.cores} cores; every GPU is a software adapter`,
  );
  const tables = new Map();
  for (const entry of [...report.rows, ...report.figures]) {
    const columns = Object.keys(entry).join();
    const cells = Object.values(entry).map((cell) =>
      typeof cell === 'number' ? Number(cell.toPrecision(4)) : String(cell),
    );
    tables.set(columns, [...(tables.get(columns) ?? [columns.split(',')]), cells]);
  }
  for (const rows of tables.values()) console.log(`\n${textTable(rows)}`);
}
