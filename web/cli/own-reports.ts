// Tells the reports that rasterproof wrote from other programs' files of the same names.

import { readFileSync, statSync } from 'node:fs';
import { extensionOf, textOf } from '../scene/files.ts';

function isOwnJson(text: string): boolean {
  try {
    const { verdict, ...rest } = JSON.parse(text);
    const hasVerdict = ['pass', 'fail', 'error'].includes(verdict);
    if (!Number.isInteger(rest.formatVersion)) return hasVerdict && Object.keys(rest).length === 0;
    // The reports of `render` and of `probes --compare` have no verdict.
    return hasVerdict || 'view' in rest || 'comparisons' in rest;
  } catch {
    return false;
  }
}

const IS_OWN: Record<string, (text: string) => boolean> = {
  json: isOwnJson,
  html: (text) => text.includes('<title>rasterproof'),
  xml: (text) => text.includes('<testsuites name="rasterproof"'),
  sarif: (text) => /"driver": \{\s*"name": "rasterproof"/.test(text),
  md: (text) => text.startsWith('| scene |'),
};

/** An empty file holds nothing to lose, and so counts as ours. */
export function authorOf(file: string): 'none' | 'us' | 'another' {
  const stats = statSync(file, { throwIfNoEntry: false });
  if (!stats) return 'none';
  const isOwn = IS_OWN[extensionOf(file)];
  return stats.isFile() && (stats.size === 0 || isOwn?.(textOf(readFileSync(file))))
    ? 'us'
    : 'another';
}
