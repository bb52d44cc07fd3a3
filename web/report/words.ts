// The phrases that the terminal, the reports and the page have in common.

import { type Api, PROFILE_LABELS, type Profile } from '../core/types.ts';
import type { AdapterReport } from '../gpu/backend.ts';
import {
  type Control,
  type Finding,
  isRecordingRun,
  type Judged,
  type JudgedRun,
  type PixelReport,
  type PixelValue,
  type Reading,
  type Run,
} from './types.ts';

export const API_NAMES: Record<Api, string> = { webgpu: 'WebGPU', webgl2: 'WebGL2' };

export function count(value: number): string {
  return value.toLocaleString('en-US');
}

export function counted(value: number, noun: string): string {
  return `${count(value)} ${noun}${value === 1 ? '' : 's'}`;
}

/** A measurement to a few significant digits. */
export function figure(value: Reading | null, digits = 3): string {
  if (typeof value !== 'number') return value ?? '–';
  const size = Math.abs(value);
  if (size !== 0 && (size < 1e-3 || size >= 1e7)) return value.toExponential(digits - 1);
  return String(Number(value.toPrecision(digits)));
}

export function adapterName(adapter: AdapterReport): string {
  const { unmaskedRenderer, renderer, description, vendor, architecture } = adapter;
  const name =
    unmaskedRenderer || renderer || description || [vendor, architecture].join(' ').trim();
  return String(name || 'unnamed adapter');
}

export function adapterKind({ software }: AdapterReport): string {
  return software ? 'software adapter' : 'not reported as software';
}

export function profileFields(profile: Profile): [string, string][] {
  const fields: [string, unknown][] = [
    ...PROFILE_LABELS.map(([key, label]): [string, unknown] => [label, profile[key]]),
    ['Provoking vertex', profile.provokingVertex],
    ['Measured at', profile.size?.join('×') ?? null],
  ];
  return fields.map(([name, value]) => [name, String(value ?? 'not determined')]);
}

/** With a row of headings first. */
export function probeRows({ probes = [] }: Profile): string[][] {
  return [
    ['Probe', 'Result', 'Pixels drawn for each triangle'],
    ...probes.map(({ probe, result, coverage }) => [probe, result, coverage]),
  ];
}

export function profileLine({ fits, subpixelBits, fillRule, planes }: Profile): string {
  const known = [
    subpixelBits !== null && `${subpixelBits} subpixel bits`,
    fillRule,
    planes && `${planes} planes`,
  ].filter(Boolean);
  return [
    ...known,
    ...(fits ? [] : [known.length > 0 ? 'the rest not determined' : 'profile not determined']),
  ].join(', ');
}

export function handSetReference({ referenceSettings }: JudgedRun): string | undefined {
  if (!referenceSettings) return undefined;
  const settings = Object.entries(referenceSettings).map((setting) => setting.join(' '));
  return `The reference was set by hand (${settings.join(', ')}), so this says nothing of the device's measured profile.`;
}

export function controlState({ applicable, rejected }: Control): string {
  if (!applicable) return 'not applicable';
  return rejected ? 'rejected' : 'survived';
}

/** How much of the frame a finding accounts for, with its estimated amount. */
export function findingExtent({
  pixels,
  amount,
  unit,
  offsetPx,
  tied,
  buffers,
  draws,
}: Finding): string {
  const parts = [`explains ${counted(pixels, 'pixel')}`];
  if (offsetPx) {
    const [x, y] = offsetPx.map((px) => `${figure(Math.abs(px), 4)} px`);
    parts.push(
      `${x} ${offsetPx[0] < 0 ? 'left' : 'right'} and ${y} ${offsetPx[1] < 0 ? 'up' : 'down'}`,
    );
  } else if (amount !== undefined) parts.push(`${unit}: ${figure(amount, 5)}`);
  const named = draws?.map(
    ({ index, id, name }) => `${name ? `"${name}"` : `draws[${index}]`} (id ${id})`,
  );
  if (named) parts.push(`only in ${named.join(', ')}`);
  if (buffers) parts.push(`found in ${buffers.join(' and ')}`);
  if (tied) parts.push('tied with another fault');
  return parts.join('; ');
}

export function findingSentences({ diagnosis, gates, verdict }: Judged): string[] {
  const differs = [gates.exact, gates.features].some((gate) => gate?.verdict === 'fail');
  if (diagnosis.length === 0 && verdict === 'fail' && differs)
    return ['None of the simulated faults explains it.'];
  return diagnosis.map(
    (finding) => `${finding.fault} (${findingExtent(finding)}). ${finding.symptom} ${finding.fix}`,
  );
}

/** A scene with features has two frames, and the count is that of the worse. */
export function unexplainedOf({
  gates,
}: {
  gates: Partial<Record<'exact' | 'features', { unexplained: number }>>;
}): number {
  return Math.max(gates.exact?.unexplained ?? 0, gates.features?.unexplained ?? 0);
}

export function featurePixelSentence({
  device,
  predicted,
}: NonNullable<PixelReport['features']>): string {
  return `The device drew (${device.join(', ')}), and the prediction is (${predicted.join(', ')}). The values below are of the opaque, untextured triangles.`;
}

export function blindSpotsSentence({ blindSpots }: { blindSpots?: string[] }): string | undefined {
  return (
    blindSpots && `Faults that these buffers could not reveal: ${blindSpots.join(', ') || 'none'}.`
  );
}

/** Each judged value of a pixel on each side, with a row of headings first. */
export function pixelRows({ device, predicted, bound, ideal }: PixelReport): string[][] {
  const sides = [device, predicted, bound, ...(ideal ? [ideal] : [])];
  const valuesOf = ({
    id,
    color = [],
    position = [],
    depth,
  }: PixelValue): (Reading | undefined)[] => [
    id,
    color[0],
    color[1],
    color[2],
    position[0],
    position[1],
    position[2],
    depth,
  ];
  const rows = ['id', 'red', 'green', 'blue', 'x', 'y', 'z', 'depth'].map((name, row) => [
    name,
    ...sides.map((side) =>
      name === 'id'
        ? String(side.id ?? '–')
        : figure(valuesOf(side)[row] ?? null, side === bound ? 2 : 8),
    ),
  ]);
  return [
    ['Value', 'Device', 'Predicted', 'Bound', 'Ideal'].slice(0, 1 + sides.length),
    ...rows.filter((row) => row[1] !== '–'),
  ];
}

export function runTitle(run: Run): string {
  const hasTicks = run.tick !== undefined && !isRecordingRun(run);
  return [run.scene, hasTicks && `tick ${run.tick}`, run.api].filter(Boolean).join(', ');
}
