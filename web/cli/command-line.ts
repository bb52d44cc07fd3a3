// What has to be known of a command line even when it cannot be parsed.

import { parseArgs } from 'node:util';
import { messageOf } from '../core/errors.ts';
import { isFolder, markAsInput, reportFileOf } from './input.ts';
import { complain, OutFolder, REPORTS_OF, removeOwnReports } from './output.ts';

const {
  values: { out, compare },
  positionals: [command = '', ...words],
} = parseArgs({ strict: false, options: { out: { type: 'string' } } });

/** Any word may name a file that the command has yet to read. */
export function markArgumentsAsInputs(): void {
  const readsReports = command === 'merge' || compare;
  for (const word of words) markAsInput(readsReports ? reportFileOf(word) : word);
}

/** For a command that was refused before it came to its folder. */
export function leaveNoEarlierPass(): void {
  if (OutFolder.made || compare || typeof out !== 'string' || !isFolder(out)) return;
  if (!Object.hasOwn(REPORTS_OF, command)) return;
  try {
    removeOwnReports(out, REPORTS_OF[command as keyof typeof REPORTS_OF]);
  } catch (error) {
    complain(`the earlier report is still in ${out}: ${messageOf(error)}`);
  }
}
