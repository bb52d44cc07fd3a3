// Drives the runner page in a browser.

import type { Browser, Page } from 'playwright-core';
import { messageOf } from '../core/errors.ts';
import type { Api, Size } from '../core/types.ts';
import { type DeviceReport, REPORT_FORMAT_VERSION, type ReportHead } from '../report/types.ts';
import { adapterName } from '../report/words.ts';
import type { Answer, Commands, Failure } from '../runner/runner.ts';
import type { SceneFiles } from '../scene/files.ts';
import { closeBrowser } from './ending.ts';
import { progress } from './output.ts';
import { Exchange, type PageServer, servePage } from './server.ts';
import {
  connectStack,
  launchStack,
  mayHaveHardware,
  STACKS,
  type StackChoice,
  type StackName,
} from './stacks.ts';

export interface DriverOptions {
  stack: StackChoice;
  api?: Api;
  /** For each step in the browser. */
  timeout: number;
  /** The address of a Playwright server whose browser is to be used. */
  connect?: string;
}

/** A command that the runner page answered with an error. */
export class RunnerError extends Error {
  constructor(
    readonly failure: Failure,
    message: string,
  ) {
    super(message);
    this.name = failure === 'input' || failure === 'cannot-show' ? 'InputError' : 'RunnerError';
  }
}

export const NO_BROWSER: ReportHead = {
  formatVersion: REPORT_FORMAT_VERSION,
  stack: null,
  browser: null,
};

const NEEDS_FLAGS = "; `playwright run-server` applies the GPU's flags only with --unsafe";

/** A remote browser cannot reach this machine's loopback, so its requests are answered from here. */
async function relayRequests(page: Page, origin: string): Promise<void> {
  await page.context().route(`${origin}**`, async (route) => {
    try {
      const request = route.request();
      const sent = request.postDataBuffer();
      const response = await fetch(request.url(), {
        method: request.method(),
        body: sent && new Uint8Array(sent),
      });
      const body = Buffer.from(await response.arrayBuffer());
      await route.fulfill({
        status: response.status,
        headers: Object.fromEntries(response.headers),
        body,
      });
    } catch {
      await route.abort().catch(() => {}); // the page reports it, if it is still there
    }
  });
}

export class Driver {
  /** The APIs that opened, calibrated. */
  readonly devices: DeviceReport[] = [];
  /** Says which of the stack's APIs the browser did not offer. */
  readonly notes: string[] = [];
  private responding = true;

  private constructor(
    private readonly stack: StackName,
    readonly head: ReportHead,
    private readonly browser: Browser,
    private readonly page: Page,
    private readonly server: PageServer,
    private readonly exchange: Exchange,
    private timeoutSeconds: number,
  ) {}

  static async start(options: DriverOptions): Promise<Driver> {
    if (options.stack !== 'auto') return Driver.startStack(options.stack, options);
    if (options.connect) return Driver.startStack('hardware', options);
    if (mayHaveHardware()) {
      try {
        const driver = await Driver.startStack('hardware', {
          ...options,
          timeout: Math.min(options.timeout, 30),
        });
        if (driver.devices.some(({ adapter }) => !adapter.software))
          return driver.withTimeout(options.timeout);
        await driver.close();
        progress('No hardware adapter was found.');
      } catch (error) {
        progress(`No hardware adapter could be used: ${messageOf(error)}`);
      }
    }
    return Driver.startStack('swiftshader', options);
  }

  private static async startStack(
    stack: StackName,
    { api, timeout, connect }: DriverOptions,
  ): Promise<Driver> {
    if (api && !STACKS[stack].apis.includes(api))
      throw new Error(`the stack ${stack} has no ${api}`);
    progress(`${connect ? 'Connecting' : `Starting ${stack}`} and calibrating`);
    const exchange = new Exchange();
    const server = await servePage(0, exchange);
    let browser: Browser | undefined;
    try {
      browser = await (connect ? connectStack(stack, connect) : launchStack(stack));
      const page = await browser.newPage();
      if (connect) await relayRequests(page, server.url);
      await page.goto(
        `${server.url}runner/index.html?exchange=${exchange.path}${connect ? '&remote' : ''}`,
      );
      const head = {
        formatVersion: REPORT_FORMAT_VERSION,
        stack: connect ? 'remote' : stack,
        browser: { name: STACKS[stack].browser, version: browser.version() },
      };
      const driver = new Driver(stack, head, browser, page, server, exchange, timeout);
      await driver.openDevices(api);
      return driver;
    } catch (error) {
      server.close();
      if (browser) await closeBrowser(browser);
      throw error;
    }
  }

  private withTimeout(seconds: number): this {
    this.timeoutSeconds = seconds;
    return this;
  }

  private async openDevices(only: Api | undefined): Promise<void> {
    const stack = STACKS[this.stack];
    for (const api of only ? [only] : stack.apis) {
      try {
        const device = await this.run('open', api);
        const name = adapterName(device.adapter);
        if (stack.adapterName?.test(name) === false) {
          throw new Error(
            `the stack ${this.stack} is not installed: the browser gave ${name} instead`,
          );
        }
        this.devices.push(device);
      } catch (error) {
        if (!(error instanceof RunnerError) || error.failure !== 'unavailable') throw error;
        if (this.head.stack === 'remote') error.message += NEEDS_FLAGS;
        if (only) throw error;
        this.notes.push(`${api} did not run: ${error.message}.`);
      }
    }
    if (this.devices.length === 0) throw new Error(`no adapter: ${this.notes.join(' ')}`);
  }

  /** False once the browser has died or hung. Close it, and start another. */
  get usable(): boolean {
    return this.responding;
  }

  async run<Name extends keyof Commands>(
    name: Name,
    argument: Parameters<Commands[Name]>[0],
  ): Promise<Awaited<ReturnType<Commands[Name]>>> {
    let timer: NodeJS.Timeout | undefined;
    const late = new Promise<never>((_, reject) => {
      const error = new Error(`no answer in ${this.timeoutSeconds} s (see --timeout)`);
      timer = setTimeout(() => reject(error), this.timeoutSeconds * 1000);
    });
    let answer: Answer<unknown>;
    try {
      const call: [keyof Commands, unknown] = [name, argument];
      answer = await Promise.race([
        late,
        this.page.evaluate((sent) => window.runCommand(...sent), call),
      ]);
    } catch (error) {
      this.responding = false;
      throw new Error(`the browser stopped: ${messageOf(error).split('\n')[0]}`);
    } finally {
      clearTimeout(timer);
    }
    if ('failure' in answer) throw new RunnerError(answer.failure, answer.message);
    return answer.value as Awaited<ReturnType<Commands[Name]>>;
  }

  async load({ entry, files }: SceneFiles, size?: Size): Promise<void> {
    for (const [index, bytes] of [...files.values()].entries())
      this.exchange.files.set(String(index), bytes);
    await this.run('load', { entry, paths: [...files.keys()], size });
  }

  /** A file that a command's answer named. */
  take(name: string): Uint8Array {
    return this.exchange.take(name);
  }

  async close(): Promise<void> {
    this.server.close();
    await closeBrowser(this.browser);
  }
}

export async function withDriver<T>(
  options: DriverOptions,
  work: (driver: Driver) => Promise<T>,
): Promise<T> {
  const driver = await Driver.start(options);
  try {
    return await work(driver);
  } finally {
    await driver.close();
  }
}
