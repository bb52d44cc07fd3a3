// The browser's own timers, taken before the page or its test replaces them with a clock of its own.

type Timers = Pick<typeof globalThis, 'setTimeout' | 'requestAnimationFrame' | 'performance'>;

// Playwright's `page.clock` may have been installed first, and keeps the real ones here.
const real: Timers =
  (globalThis as { __pwClock?: { builtins?: Timers } }).__pwClock?.builtins ?? globalThis;

export const afterDelay = real.setTimeout.bind(globalThis);
export const beforePaint = real.requestAnimationFrame?.bind(globalThis);
export const now = real.performance.now.bind(real.performance);
