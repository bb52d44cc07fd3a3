// How the lab's results are written up, for the terminal, for files and for the page.

import { htmlDocument, ranOn } from '../../report/document.ts';
import { type Content, html, type Markup, table } from '../../report/markup.ts';
import { lineChart } from '../../report/plot.ts';
import { badge, notesList } from '../../report/sections.ts';
import type { Reading } from '../../report/types.ts';
import { API_NAMES, adapterKind, adapterName, count, figure } from '../../report/words.ts';
import {
  type Accuracy,
  type Example,
  functionTablesOf,
  type NotRun,
  type Probe,
  type ProbeRun,
  type ProbesReport,
  type Trial,
  type TrialHazard,
} from './types.ts';

export function runHeading({ api, adapter }: ProbeRun): string {
  return `${API_NAMES[api]} on ${adapterName(adapter)}, ${adapterKind(adapter)}`;
}

function acceptedText({ accepted }: Example): string {
  return accepted ? `${figure(accepted[0], 9)} to ${figure(accepted[1], 9)}` : 'anything';
}

export function inputText({ input }: Pick<Example, 'input'>): string {
  return input.map((value) => figure(value, 9)).join(', ');
}

export function worstSentence({ worst }: Accuracy): string {
  return `Worst input ${inputText(worst)}: the device gave ${figure(worst.result, 9)}, float64 gives ${figure(worst.exact, 9)}, and ${acceptedText(worst)} is accepted.`;
}

function sampledSentence({ samples, boundedSamples, violations }: Accuracy | Trial): string {
  if (boundedSamples === 0)
    return `${count(samples)} inputs. The specification bounds none of them, so none can fail.`;
  const free = samples - boundedSamples;
  return `${count(samples)} inputs, ${count(violations)} outside the accepted interval${free > 0 ? `; ${count(free)} have no bound` : ''}.`;
}

export function trialRows({ inputs, examples }: Trial): string[][] {
  return [
    [
      'Case',
      inputs.map(({ name }) => name).join(', ') || 'Inputs',
      'Device',
      'Float64',
      'Any conforming GPU',
    ],
    ...examples.map((example) => [
      example.why + (example.component ? `, in ${example.component}` : ''),
      inputText(example),
      figure(example.result, 9),
      figure(example.exact, 12),
      acceptedText(example),
    ]),
  ];
}

function hazardSentence({ inputs }: Trial, hazard: TrialHazard): string {
  const { kind, line, column, message, input, results } = hazard;
  const place = line === null ? '' : `line ${line}, column ${column}: `;
  const values = input?.map((value, i) => `${inputs[i]?.name} = ${figure(value, 9)}`).join(', ');
  const span = results && `from ${figure(results[0], 6)} to ${figure(results[1], 6)}`;
  const effects = {
    undefined: 'The specification defines no result there.',
    'no-bound': 'A conforming GPU may return anything there.',
    jump: `Its operand is rounded, so GPUs may land on either side${span ? `, and return anything ${span}` : ''}.`,
    'exact-jump':
      'Nothing is rounded before it, so all GPUs agree, if their inputs have the same bits. An interpolated input does not.',
    'too-wide': `A conforming GPU may return anything ${span}.`,
  };
  const sentence = `${place}${message}${values ? `, as at ${values}` : ''}. ${input ? effects[kind] : 'This was neither found nor ruled out.'}`;
  return sentence.charAt(0).toUpperCase() + sentence.slice(1);
}

function conformanceWords({ conforms, verdict }: Trial): string {
  if (conforms === null) return 'This device cannot be judged';
  if (!conforms) return 'This device does not conform';
  return verdict === 'pass'
    ? 'This device conforms'
    : 'This device conforms where there is a bound';
}

function portabilityWords({ portable }: Trial): string {
  if (portable === null) return 'It is not known to be portable';
  return portable ? 'It is portable' : 'It is not portable';
}

function toleranceSentence({ tolerance, portable }: Trial): string {
  if (tolerance)
    return `Suggested tolerance: |actual − expected| ≤ ${figure(tolerance.absolute)} + ${figure(tolerance.relative)} × |expected|. It covers the interval of every sampled input.`;
  return portable === null
    ? 'No tolerance is suggested. Try narrower ranges.'
    : 'No tolerance is safe on every conforming GPU.';
}

function subjectSentence({ inputs, signature, translated }: Trial): string {
  const ranges = inputs
    .map(({ name, low, high }) => `${name} from ${figure(low, 10)} to ${figure(high, 10)}`)
    .join(', ');
  return `Tried as ${signature}${translated ? ', translated to GLSL ES' : ''}${ranges && `, with ${ranges}`}.`;
}

export function trialSentences(trial: Trial): string[] {
  return [
    subjectSentence(trial),
    `${conformanceWords(trial)}. ${sampledSentence(trial)}`,
    `${portabilityWords(trial)}. ${toleranceSentence(trial)}`,
    ...trial.hazards.map((hazard) => `  ${hazardSentence(trial, hazard)}`),
  ];
}

export function trialSection(trial: Trial | NotRun): Markup {
  if ('reason' in trial) return html`<p>${badge('error')} ${trial.reason}</p>`;
  const [head = [], ...rows] = trialRows(trial);
  const [kind, words] = trial.portable
    ? ['pass', 'portable']
    : trial.portable === null
      ? ['not-applicable', 'undecided']
      : ['fail', 'not portable'];
  return html`<p>${badge(trial.verdict)} <strong>${conformanceWords(trial)}.</strong> ${sampledSentence(trial)}</p>
    <p><span class="badge ${kind}">${words}</span> <strong>${portabilityWords(trial)}.</strong> ${toleranceSentence(trial)}</p>
    ${notesList(trial.hazards.map((hazard) => hazardSentence(trial, hazard)))}${table('Results', head, rows)}
    <p class="quiet">${subjectSentence(trial)} The interval allows for either rounding, for fusion and for flushing. Reassociations:</p>${notesList(trial.reassociations)}`;
}

function entry(
  name: string,
  summary: Content,
  result: Probe | Accuracy | NotRun,
  body: Content,
): Markup {
  const open = result.verdict === 'fail' || result.verdict === 'error';
  return html`<details class="probe" ${open && 'open'}><summary><strong>${name}</strong> <span class="quiet">${summary}</span> ${badge(result.verdict)}</summary>${body}</details>`;
}

function probeEntry([name, probe]: [string, Probe | NotRun]): Markup {
  if ('reason' in probe) return entry(name, 'did not run', probe, html`<p>${probe.reason}</p>`);
  const [head, ...rows] = (probe.table ?? []).map((row) =>
    row.map((cell) => (Number.isInteger(cell) ? count(Number(cell)) : figure(cell))),
  );
  const controls = probe.controls.map(
    ({ imitates, classifiedAs }) =>
      `"${imitates}" was ${imitates === classifiedAs ? 'recognized' : `taken for "${classifiedAs}"`}`,
  );
  return entry(probe.title, probe.outcome, probe, [
    html`<p>${probe.measured}</p>`,
    head && table(probe.title, head, rows),
    probe.specification &&
      html`<p><strong>The specification.</strong> ${probe.specification}</p><p><strong>What to do.</strong> ${probe.advice}</p>
      <p class="quiet">Controls, each a shader that imitates an outcome: ${controls.join('; ')}.</p>`,
  ]);
}

function errorPlot(name: string, { plot: { along, unit, points } }: Accuracy): Content {
  const bound = points.flatMap(([x, , reach]): [number, number][] =>
    reach === null ? [] : [[x, reach]],
  );
  return (
    points.length > 0 &&
    lineChart({
      title: `${name}: error, ${unit}`,
      xLabel: along,
      series: [
        { name: 'error', points: points.map(([x, error]) => [x, error]) },
        ...(bound.length > 0 ? [{ name: 'bound', points: bound }] : []),
      ],
    })
  );
}

function functionEntry([name, result]: [string, Accuracy | NotRun]): Markup {
  if ('reason' in result) return entry(name, 'did not run', result, html`<p>${result.reason}</p>`);
  const { control } = result;
  return entry(
    name,
    `${figure(result.maxUlpError)} ULP, ${figure(result.maxAbsError)} absolute`,
    result,
    [
      html`<p><code>${result.expression}</code> over ${result.domain}. Bound: ${result.bound}. ${sampledSentence(result)}</p><p>${worstSentence(result)}</p>`,
      result.knownDeviation &&
        html`<p><strong>Known deviation.</strong> It ${result.knownDeviation.description}, on ${count(result.knownDeviation.samples)} inputs.</p>`,
      result.verdict === 'fail' &&
        html`<p><strong>What to do.</strong> Report it to the driver's makers with this input, and write the function out until it is fixed.</p>`,
      errorPlot(name, result),
      control &&
        html`<p class="quiet">Control: off by a relative ${figure(control.relativeError)}, it ${control.rejected ? `fails on ${count(control.violations)} inputs` : 'still passes'}.</p>`,
    ],
  );
}

export function notPassingSentence(run: ProbeRun): string {
  const all = [
    ...Object.entries(run.probes ?? {}),
    ...functionTablesOf(run).flatMap(({ entries }) => entries),
  ];
  const named = (words: string, wanted: string): string => {
    const names = all.filter(([, { verdict }]) => verdict === wanted).map(([name]) => name);
    return names.length > 0 ? `${words}: ${names.join(', ')}. ` : '';
  };
  const deviations = all.flatMap(([name, result]) =>
    'knownDeviation' in result && result.knownDeviation
      ? [`Known deviation: ${name} ${result.knownDeviation.description}. `]
      : [],
  );
  const trial = run.expression && !('reason' in run.expression) ? run.expression : undefined;
  return (
    (trial ? `${conformanceWords(trial)}. ${portabilityWords(trial)}. ` : '') +
    named('Against the specification', 'fail') +
    named('Not measured', 'error') +
    deviations.join('') +
    (run.reason ?? '')
  ).trim();
}

export function runSection(run: ProbeRun): Markup {
  return html`<p>${badge(run.verdict)} ${runHeading(run)}. ${notPassingSentence(run)}</p>
    ${run.expression && [!('reason' in run.expression) && html`<pre style="white-space:pre-wrap"><code>${run.expression.expression}</code></pre>`, trialSection(run.expression)]}
    ${run.probes && html`<h3>Behaviour</h3>${Object.entries(run.probes).map(probeEntry)}`}
    ${functionTablesOf(run).map(({ title, entries }) => html`<h3>${title}</h3>${entries.map(functionEntry)}`)}`;
}

export function skippedSentences({ skipped = [] }: Pick<ProbesReport, 'skipped'>): string[] {
  return skipped.map(({ api, reason }) => `Not tried on ${API_NAMES[api]}. ${reason}`);
}

export function probesHtml(report: ProbesReport): string {
  return htmlDocument(
    'rasterproof probes',
    html`<h1>Precision probes ${badge(report.verdict)}</h1><p>${ranOn(report)}. ${report.reason}</p>${notesList(skippedSentences(report))}
    ${report.runs.map((run) => html`<section><h2>${API_NAMES[run.api]}</h2>${runSection(run)}</section>`)}`,
  );
}

export function probeRows({ runs }: ProbesReport): string[][] {
  const rows = runs.flatMap(({ api, probes = {} }) =>
    Object.entries(probes).map(([name, probe]) => [
      api,
      name,
      probe.verdict,
      ...('reason' in probe
        ? ['', probe.reason, '', '']
        : [probe.outcome, probe.measured, probe.specification, probe.advice]),
    ]),
  );
  return [['api', 'probe', 'verdict', 'outcome', 'measured', 'specification', 'advice'], ...rows];
}

export function functionRows({ runs }: ProbesReport): Reading[][] {
  const keys = [
    'domain',
    'bound',
    'samples',
    'boundedSamples',
    'violations',
    'maxAbsError',
    'maxUlpError',
  ] as const;
  const cells = (result: Accuracy | NotRun): Reading[] =>
    'reason' in result
      ? [...keys.map(() => ''), '']
      : [...keys.map((key) => result[key]), `(${inputText(result.worst)})`];
  const rows = runs.flatMap((run) =>
    functionTablesOf(run).flatMap(({ key, entries }) =>
      entries.map(([name, result]) => [run.api, key, name, result.verdict, ...cells(result)]),
    ),
  );
  return [['api', 'table', 'function', 'verdict', ...keys, 'worstInput'], ...rows];
}
