// Makes a page's random numbers and its time the same in every run.

/** 2025-01-01, at noon UTC: the date at which a fixed clock's zero lies. */
const ORIGIN_MS = Date.UTC(2025, 0, 1, 12);

/** A Weyl sequence, mixed by the finalizer of MurmurHash3. */
export function seedRandom(seed: number): void {
  const mixed = (value: number): number => {
    const first = Math.imul(value ^ (value >>> 16), 0x85ebca6b);
    const second = Math.imul(first ^ (first >>> 13), 0xc2b2ae35);
    return (second ^ (second >>> 16)) >>> 0;
  };
  let state = mixed(seed);
  Math.random = function random() {
    state = (state + 0x9e3779b9) | 0;
    return mixed(state) / 2 ** 32;
  };
}

function fixDate(dateMs: number): void {
  const Real = Date;
  Real.now = () => dateMs;
  globalThis.Date = Real.prototype.constructor = new Proxy(Real, {
    apply: () => new Real(dateMs).toString(),
    construct: (_, args, target) => Reflect.construct(Real, args.length ? args : [dateMs], target),
  });
}

/**
 * Some loops skip a frame in which no time has passed, and would never draw. So the timestamp grows
 * by about the least step of a float64 in each frame, which is far too little to move anything.
 */
function fixFrameTimes(timeMs: number): void {
  const request = globalThis.requestAnimationFrame;
  const stepMs = Math.max(timeMs * Number.EPSILON, Number.MIN_VALUE);
  let [frames, lastRealMs] = [0, -1];
  globalThis.requestAnimationFrame = function requestAnimationFrame(callback) {
    if (typeof callback !== 'function') return request(callback);
    return request((realMs) => {
      if (realMs !== lastRealMs) frames++;
      lastRealMs = realMs;
      callback(timeMs + frames * stepMs);
    });
  };
}

/** Every clock says that the page was opened `timeMs` ago. Timers still fire. */
export function fixClock(timeMs: number): void {
  const fix = (owner: object, name: string, value: unknown): void => {
    Object.defineProperty(owner, name, { value, configurable: true, writable: true });
  };
  fixDate(ORIGIN_MS + Math.floor(timeMs));
  fixFrameTimes(timeMs);
  fix(performance, 'now', () => timeMs);
  fix(performance, 'timeOrigin', ORIGIN_MS);
  fix(document.timeline, 'currentTime', timeMs);
}
