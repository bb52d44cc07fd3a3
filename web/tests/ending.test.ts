import { expect, test, vi } from 'vitest';
import { closeBrowser } from '../cli/ending.ts';

test('a browser that does not close is not waited for', async () => {
  const close = vi.fn(() => new Promise(() => {}));
  await closeBrowser({ close });
  expect(close).toHaveBeenCalledOnce();
});
