// How to start each GPU stack.

import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { createRequire } from 'node:module';
import type { Readable } from 'node:stream';
import type { Browser, LaunchOptions } from 'playwright-core';
import { messageOf } from '../core/errors.ts';
import type { Api } from '../core/types.ts';
import { type BrowserName, findBrowser, settingOf } from '../tools/find-browser.js';
import { findOnPath } from '../tools/shell.js';
import { exitOnSignals } from './ending.ts';

export const STACK_CHOICES = ['auto', 'swiftshader', 'llvmpipe', 'firefox'] as const;
export type StackChoice = (typeof STACK_CHOICES)[number];
/** `hardware` is what `auto` tries first. */
export type StackName = Exclude<StackChoice, 'auto'> | 'hardware';

interface Stack {
  browser: BrowserName;
  apis: Api[];
  options: LaunchOptions;
  /** What its adapters must call themselves, since a browser falls back without saying so. */
  adapterName?: RegExp;
}

// The last --disable-features wins, so this list replaces Playwright's.
const DISABLED_FEATURES = [
  // Pages of Chromium's own that load with every window, even headless: a third of the start-up.
  'WebUIOmniboxPopup',
  'WebUIOmniboxAimPopup',
  // A renderer that waits for a second page, which never comes.
  'SpareRendererForSitePerProcess',
  // These use the network.
  'DialMediaRouteProvider',
  'MediaRouter',
  'NetworkTimeServiceQuerying',
  'OptimizationHints',
  'Translate',
  // These take the browser out of Playwright's hands.
  'AutoDeElevate',
  'AvoidUnnecessaryBeforeUnloadCheckSync',
  'DestroyProfileOnBrowserClose',
  'PaintHolding',
];
const CHROMIUM_FLAGS = [
  `--disable-features=${DISABLED_FEATURES.join(',')}`,
  '--enable-unsafe-webgpu',
  '--disable-quic',
  '--no-first-run',
  '--disable-background-networking',
  '--disable-component-update',
  '--disable-sync',
];
// Chromium paints a page far sooner on the CPU than through a software GPU. Canvases still use it.
const CPU_COMPOSITING = '--disable-gpu-compositing';
const SOFTWARE_FLAGS = [...CHROMIUM_FLAGS, CPU_COMPOSITING];
const LINUX = process.platform === 'linux';

export const STACKS: Record<StackName, Stack> = {
  hardware: {
    browser: 'chromium',
    apis: ['webgpu', 'webgl2'],
    options: {
      args: [
        ...CHROMIUM_FLAGS,
        '--enable-gpu',
        '--ignore-gpu-blocklist',
        ...(LINUX
          ? ['--use-angle=vulkan', '--enable-features=Vulkan', '--disable-vulkan-surface']
          : []),
      ],
    },
  },
  swiftshader: {
    browser: 'chromium',
    apis: ['webgpu', 'webgl2'],
    adapterName: /swiftshader/i,
    options: {
      args: [
        ...SOFTWARE_FLAGS,
        '--use-webgpu-adapter=swiftshader',
        '--use-angle=swiftshader',
        '--enable-features=Vulkan',
        '--use-vulkan=swiftshader',
        '--enable-unsafe-swiftshader',
      ],
    },
  },
  // Chromium's WebGPU is still SwiftShader here, so it is not offered.
  llvmpipe: {
    browser: 'chromium',
    apis: ['webgl2'],
    adapterName: /llvmpipe/i,
    options: {
      args: [
        ...SOFTWARE_FLAGS,
        '--use-gl=angle',
        '--use-angle=gl-egl',
        '--ignore-gpu-blocklist',
        '--enable-gpu',
      ],
      env: { EGL_PLATFORM: 'surfaceless', LIBGL_ALWAYS_SOFTWARE: '1' },
    },
  },
  // Headless Firefox has no WebGL2 on Linux.
  firefox: {
    browser: 'firefox',
    apis: ['webgpu', 'webgl2'],
    options: {
      channel: 'moz-firefox',
      headless: !LINUX,
      firefoxUserPrefs: {
        'dom.webgpu.enabled': true,
        'gfx.webgpu.ignore-blocklist': true,
        'webgl.force-enabled': true,
        'webgl.sanitize-unmasked-renderer': false,
      },
    },
  },
};

/** False only where there is certainly no GPU, which spares `auto` one start of the browser. */
export function mayHaveHardware(): boolean {
  return !LINUX || ['/dev/dri', '/dev/nvidia0', '/dev/dxg'].some((device) => existsSync(device));
}

// Importing it would have Node scan its bundles for their exports first, which takes 0.2 s.
function loadPlaywright(): typeof import('playwright-core') {
  return createRequire(import.meta.url)('playwright-core');
}

interface Display {
  name: string;
  close(): void;
}

async function startVirtualDisplay(): Promise<Display> {
  const program = findOnPath('Xvfb');
  if (!program) throw new Error('Firefox needs a display: install Xvfb, or set DISPLAY');
  const server = spawn(
    program,
    ['-displayfd', '3', '-nolisten', 'tcp', '-screen', '0', '1600x1200x24'],
    {
      stdio: ['ignore', 'ignore', 'ignore', 'pipe'],
    },
  );
  const close = (): void => {
    process.off('exit', close);
    server.kill();
  };
  process.on('exit', close);
  const [number] = await Promise.race([
    once(server.stdio[3] as Readable, 'data'),
    once(server, 'exit').then(() => []),
  ]);
  if (!number) throw new Error('Xvfb did not start');
  return { name: `:${String(number).trim()}`, close };
}

/** A page that is painted on the CPU shows its WebGPU canvases blank, which `showsWebGpu` avoids. */
export async function launchStack(name: StackName, { showsWebGpu = false } = {}): Promise<Browser> {
  const stack = STACKS[name];
  const playwright = loadPlaywright();
  const type = playwright[stack.browser];
  const executablePath =
    findBrowser(stack.browser) ?? (stack.browser === 'chromium' ? type.executablePath() : '');
  if (!existsSync(executablePath)) {
    const setting = settingOf(stack.browser);
    throw new Error(
      process.env[setting]
        ? `no browser: ${setting} names ${executablePath}, which does not exist`
        : `no browser: install ${stack.browser === 'chromium' ? 'Chrome, Chromium or Edge' : 'Firefox'}, or set ${setting} to its path`,
    );
  }

  const needsDisplay =
    stack.options.headless === false && (findOnPath('Xvfb') || !process.env.DISPLAY);
  const display = needsDisplay ? await startVirtualDisplay() : undefined;
  const leaveSignals = exitOnSignals();
  const cleanUp = (): void => {
    display?.close();
    leaveSignals();
  };
  const env = {
    ...process.env,
    ...stack.options.env,
    ...(display && { DISPLAY: display.name, WAYLAND_DISPLAY: '' }),
  };
  const args = stack.options.args?.filter((flag) => !showsWebGpu || flag !== CPU_COMPOSITING);
  try {
    const browser = await type.launch({
      ...stack.options,
      args,
      executablePath,
      env,
      timeout: 60_000,
      // Playwright would close the browser and let the command go on.
      handleSIGINT: false,
      handleSIGTERM: false,
      handleSIGHUP: false,
    });
    browser.on('disconnected', cleanUp);
    return browser;
  } catch (error) {
    cleanUp();
    throw new Error(`${stack.browser} did not start: ${messageOf(error).split('\n')[0]}`);
  }
}

/** A server that starts a browser for each client is asked for this stack's flags. */
export async function connectStack(name: StackName, url: string): Promise<Browser> {
  const { browser, options } = STACKS[name];
  const playwright = loadPlaywright();
  const headers = { 'x-playwright-launch-options': JSON.stringify({ ...options, env: undefined }) };
  try {
    return await playwright[browser].connect(url, { headers, timeout: 60_000 });
  } catch (error) {
    const reason = messageOf(error)
      .split('\nCall log')[0]
      ?.replace(/[\s═║╔╗╚╝]+/g, ' ');
    throw new Error(`could not connect to ${new URL(url).origin}: ${reason}`);
  }
}
