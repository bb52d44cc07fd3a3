// What the matcher needs of Playwright's runner, with all that its public interface lacks.

import { createHash } from 'node:crypto';
import { join } from 'node:path';
import type { TestInfo } from '@playwright/test';

interface Internals extends TestInfo {
  _projectInternal: {
    ignoreSnapshots: boolean;
    snapshotPathTemplate?: string;
    expect?: { toHaveScreenshot?: { pathTemplate?: string } };
  };
  _hasNonRetriableError: boolean;
  _failWithError(error: Error): void;
}

const DEFAULT_TEMPLATE = '{snapshotDir}/{testFileDir}/{testFileName}-snapshots/{arg}{ext}';
const MACHINE_TOKEN = /[-_.]?\{.?(projectName|platform|snapshotSuffix)\}/g;
const MAX_NAME_CHARS = 100;

/** How often each test has used each name. Unnamed snapshots are counted under ''. */
const uses = new WeakMap<TestInfo, Map<string, number>>();

function countUse(info: TestInfo, name: string): number {
  const counts = uses.get(info) ?? new Map<string, number>();
  const count = (counts.get(name) ?? 0) + 1;
  uses.set(info, counts.set(name, count));
  return count;
}

const sanitized = (name: string): string => name.replace(/[^\dA-Za-z\u0080-\uffff-]+/g, '-');

function shortened(name: string): string {
  if (name.length <= MAX_NAME_CHARS) return name;
  const middle = `-${createHash('sha1').update(name).digest('hex').slice(0, 5)}-`;
  const head = Math.floor((MAX_NAME_CHARS - middle.length) / 2);
  return name.slice(0, head) + middle + name.slice(head + middle.length - MAX_NAME_CHARS);
}

export interface SnapshotPlace {
  /** Of the baseline's picture. */
  png: string;
  text: string;
  /** What this assertion's attachments begin with. */
  label: string;
}

/** Where toHaveScreenshot would put it, but the same for every project and platform. */
export function placeOf(info: TestInfo, name: string | readonly string[] = ''): SnapshotPlace {
  const bare = (file: string): string => file.replace(/\.png$/i, '');
  const unnamed = (): string => [...info.titlePath.slice(1), countUse(info, '')].join(' ');
  const stem =
    typeof name === 'string' ? sanitized(bare(name) || shortened(unnamed())) : bare(join(...name));

  const project = (info as Internals)._projectInternal;
  const given =
    project.expect?.toHaveScreenshot?.pathTemplate ||
    project.snapshotPathTemplate ||
    DEFAULT_TEMPLATE;
  const stripped = given.replace(MACHINE_TOKEN, '');
  const snapshotPathTemplate = given.startsWith('/') ? stripped : stripped.replace(/^\/+/, '');
  const neutral: TestInfo = Object.create(info, {
    _projectInternal: { value: { snapshotPathTemplate } },
  });
  // A name in several parts is taken as it is by every version of Playwright.
  const png = neutral.snapshotPath('.', `${stem}.png`);
  const earlier = countUse(info, stem) - 1;
  const label = shortened(sanitized(stem)) + (earlier > 0 ? `-${earlier}` : '');
  return { png, text: `${bare(png)}.txt`, label };
}

/** Older versions of Playwright keep this setting to themselves. */
export function ignoresSnapshots(info: TestInfo): boolean {
  return info.project.ignoreSnapshots ?? (info as Internals)._projectInternal.ignoreSnapshots;
}

export type UpdateMode = 'all' | 'changed' | 'missing' | 'default' | 'none';

/** Before Playwright 1.64, `missing` was the default, and did what `default` does now. */
export function updateModeOf({ config }: TestInfo): UpdateMode {
  const [major = 0, minor = 0] = config.version.split('.').map(Number);
  const isOld = major === 1 && minor < 64;
  return isOld && config.updateSnapshots === 'missing' ? 'default' : config.updateSnapshots;
}

/** The test goes on and then fails. It is not retried, as a retry would pass. */
export function failWithoutRetry(info: TestInfo, error: Error): void {
  (info as Internals)._hasNonRetriableError = true;
  (info as Internals)._failWithError(error);
}

/** The time that an assertion may wait for the page. Recording and replaying are not part of it. */
export class Patience {
  private readonly start = performance.now();
  private readonly testMs: number;
  private pausedMs = 0;

  /** A limit of 0 is none. */
  constructor(
    private readonly info: TestInfo,
    readonly limitMs: number,
  ) {
    this.testMs = info.timeout;
  }

  get isOver(): boolean {
    return this.limitMs > 0 && performance.now() - this.start - this.pausedMs >= this.limitMs;
  }

  /**
   * The test is given that time as well: `advanceMs` of it before the work begins, unless the work
   * blocks, so that no timer can fire. `wasWork` tells a result that was only waited for.
   */
  async paused<T>(work: () => Promise<T>, advanceMs = 0, wasWork = (_: T) => true): Promise<T> {
    const start = performance.now();
    let isWork = true;
    this.extendTest(advanceMs);
    try {
      const result = await work();
      isWork = wasWork(result);
      return result;
    } finally {
      if (isWork) this.pausedMs += performance.now() - start;
      this.extendTest(0);
    }
  }

  private extendTest(advanceMs: number): void {
    if (this.testMs > 0) this.info.setTimeout(Math.ceil(this.testMs + this.pausedMs + advanceMs));
  }
}
