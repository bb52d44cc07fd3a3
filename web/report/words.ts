// The phrases that the terminal, the reports and the page have in common.

import type { Api, Profile } from '../core/types.ts';
import type { AdapterReport } from '../gpu/backend.ts';
import type { Control, Finding, JudgedRun, Reading, Run } from './types.ts';

export const API_NAMES: Record<Api, string> = { webgpu: 'WebGPU', webgl2: 'WebGL2' };

export function count(value: number): string {
  return value.toLocaleString('en-US');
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
  const fields: [string, string | number | null][] = [
    ['Subpixel bits', profile.subpixelBits],
    ['Snap rounding', profile.snapRounding],
    ['Fill rule', profile.fillRule],
    ['Attribute planes', profile.planes],
    ['Clipping', profile.clipping],
    ['Vertex transform', profile.vertexTransform],
    ['Provoking vertex', profile.provokingVertex],
  ];
  return fields.map(([name, value]) => [name, String(value ?? 'not determined')]);
}

export function profileLine({ fits, subpixelBits, fillRule, planes }: Profile): string {
  return fits ? `${subpixelBits} subpixel bits, ${fillRule}, ${planes} planes` : 'fits no profile';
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
export function findingExtent({ pixels, amount, unit, offsetPx, tied }: Finding): string {
  const parts = [`explains ${count(pixels)} ${pixels === 1 ? 'pixel' : 'pixels'}`];
  if (offsetPx)
    parts.push(`${figure(offsetPx[0], 4)} px right and ${figure(offsetPx[1], 4)} px down`);
  else if (amount !== undefined) parts.push(`${unit}: ${figure(amount, 5)}`);
  if (tied) parts.push('tied with another fault');
  return parts.join('; ');
}

export function findingSentence(finding: Finding): string {
  return `${finding.fault} (${findingExtent(finding)}). ${finding.symptom} ${finding.fix}`;
}

export function runTitle({ scene, tick, api }: Run): string {
  return [scene, tick !== undefined && `tick ${tick}`, api].filter(Boolean).join(', ');
}
