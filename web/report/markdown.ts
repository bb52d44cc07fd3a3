import { adapterFields } from './sections.ts';
import type { DeviceReport } from './types.ts';
import { API_NAMES, profileFields } from './words.ts';

/** Whatever Markdown or HTML would act on is escaped, so that a name stays text. */
function cell(text: string): string {
  return text.replace(/\p{Cc}+/gu, ' ').replace(/[\\`*_[\]<>|&~#@!$]/g, '\\$&');
}

export function markdownTable([head = [], ...rows]: string[][]): string {
  const line = (cells: string[]): string => `| ${cells.map(cell).join(' | ')} |\n`;
  return [head, head.map(() => '---'), ...rows].map(line).join('');
}

export function deviceMarkdown(device: DeviceReport, browser: string): string {
  return [
    `### ${API_NAMES[device.api]} device, measured by rasterproof\n`,
    markdownTable([['Measured', 'Value'], ...profileFields(device.profile)]),
    markdownTable([['Adapter field', 'As given'], ...adapterFields(device), ['browser', browser]]),
  ].join('\n');
}
