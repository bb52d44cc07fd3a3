// What a failed snapshot says, and what it attaches to Playwright's report.

import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import type { TestInfo } from '@playwright/test';
import type { Picture } from '../../core/types.ts';
import { png } from '../../report/files.ts';
import { counted } from '../../report/words.ts';
import { indented } from './faults.ts';
import type { Comparison } from './replayed.ts';

const MAX_CHANGES_SHOWN = 10;

export function comparisonText(
  { summary, changes, notes }: Comparison,
  most = MAX_CHANGES_SHOWN,
): string {
  const lines = changes.map(({ message }) => message);
  const hidden = lines.splice(most).length;
  if (hidden > 0) lines.push(`and ${counted(hidden, 'more change')}`);
  return [summary, ...lines.map(indented), ...notes].join('\n');
}

/** Files in the test's output folder, under the names that toHaveScreenshot gives them. */
export class Evidence {
  constructor(
    private readonly info: TestInfo,
    private readonly label: string,
  ) {}

  /** Playwright's report shows these side by side, and under a slider. */
  picture(kind: 'expected' | 'actual' | 'previous' | 'diff', picture: Picture): void {
    if (picture.rgba.length > 0) this.attach(`-${kind}.png`, 'image/png', png(picture));
  }

  recording(bytes: Uint8Array): void {
    this.attach('.rprec', 'application/octet-stream', bytes);
  }

  explanation(text: string): void {
    this.attach('-explanation.txt', 'text/plain', `${text}\n`);
  }

  private attach(ending: string, contentType: string, body: string | Uint8Array): void {
    const name = this.label + ending;
    const path = this.info.outputPath(name);
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, body);
    this.info.attachments.push({ name, contentType, path });
  }
}
