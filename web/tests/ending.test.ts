import { expect, test, vi } from 'vitest';
import { closeBrowser, exitIfBrowserHangs } from '../cli/ending.ts';

test('a browser that does not close is not waited for, and ends with the command', async () => {
  const exit = vi.spyOn(process, 'exit').mockImplementation(() => {});
  await closeBrowser({ close: async () => {} });
  await exitIfBrowserHangs();
  expect(exit).not.toHaveBeenCalled();
  await closeBrowser({ close: () => new Promise(() => {}) });
  await exitIfBrowserHangs();
  expect(exit).toHaveBeenCalledOnce();
});
