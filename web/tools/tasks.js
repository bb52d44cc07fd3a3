// The npm scripts. Each installs what it needs, so any of them can be the first command in a clone.

import { spawnSync } from 'node:child_process';
import { existsSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { installBrowsers } from './browsers.js';
import { writeNotices } from './notices.js';
import { copyWasmFrom, cppFiles, markBuilt, sourcesDigest } from './prebuilt.js';
import { writeProfileFields } from './profile-fields.js';
import {
  announce,
  installLockedPackages,
  root,
  run,
  runPackage,
  runTogether,
  TaskError,
} from './shell.js';
import { buildLibcxxOnce, nativeEnvironment, toolchainEnvironment } from './toolchain.js';

function installPackages() {
  const installed = join(root, 'node_modules', '.package-lock.json');
  const wanted = join(root, 'package-lock.json');
  if (existsSync(installed) && statSync(installed).mtimeMs >= statSync(wanted).mtimeMs) return;
  announce('Installing npm packages');
  installLockedPackages();
}

async function buildWasm() {
  const env = toolchainEnvironment();
  const digest = sourcesDigest();
  announce('Building the C++ core to WebAssembly (the first build takes several minutes)');
  buildLibcxxOnce();
  if (!existsSync(join(root, 'build/wasm/build.ninja'))) {
    run('emcmake', ['cmake', '-B', 'build/wasm', '-G', 'Ninja', '-DCMAKE_BUILD_TYPE=Release'], env);
  }
  run('cmake', ['--build', 'build/wasm'], env);
  await writeProfileFields();
  markBuilt(digest);
}

function buildWeb() {
  announce('Bundling the page, the command line, the library and the recorder');
  for (const part of ['page', 'node', 'lib', 'recorder'])
    runPackage('vite', ['build', '--config', `web/vite.${part}.config.ts`]);
  runPackage('tsc', ['--project', 'web/lib']);
  writeNotices();
}

async function build() {
  await buildWasm();
  buildWeb();
}

/**
 * It runs every time, so that CMake starts afresh when the compiler has changed.
 * @param {NodeJS.ProcessEnv} env
 */
function configureNative(env) {
  run('cmake', ['-B', 'build/native', '-G', 'Ninja', '-DCMAKE_CXX_COMPILER=clang++'], env);
}

function testNative() {
  const env = nativeEnvironment();
  announce('Building and testing the C++ core natively, with sanitizers');
  configureNative(env);
  run('cmake', ['--build', 'build/native'], env);
  // Fake stacks and long allocation traces add half to the time, so only the soak has them.
  const quick = 'detect_stack_use_after_return=0:malloc_context_size=2:quarantine_size_mb=16';
  const sanitizer = process.env.RASTERPROOF_SOAK ? {} : { ASAN_OPTIONS: quick };
  run(join(root, 'build/native/rasterproof-tests'), ['--gtest_brief=1'], { ...sanitizer, ...env });
}

/** Needs the WebAssembly build, for its types. */
async function lintWeb() {
  announce('Checking TypeScript with Biome and tsc, and the report schema against it');
  runPackage('biome', ['ci', '--error-on-warnings']);
  runPackage('tsc', []);
  (await import('./report-schema.js')).checkReportSchema();
  announce('Checking the bindings with clang-tidy');
  run('cmake', ['--build', 'build/wasm', '--target', 'tidy'], nativeEnvironment());
}

function lintNative() {
  const env = nativeEnvironment();
  announce('Checking C++ with clang-format and clang-tidy');
  run('clang-format', ['--dry-run', '--Werror', ...cppFiles()], env);
  configureNative(env);
  run('cmake', ['--build', 'build/native', '--target', 'tidy'], env);
}

/**
 * Its standard output is the script's own.
 * @param {string} script
 * @param {string[]} args
 */
async function runLong(script, args) {
  await build();
  installBrowsers();
  const { status } = spawnSync(process.execPath, [script, ...args], {
    cwd: root,
    stdio: 'inherit',
  });
  process.exitCode = status ?? 1;
}

/** @type {Record<string, (args: string[]) => unknown>} */
const tasks = {
  build,
  async prepare() {
    if (process.env.RASTERPROOF_PREBUILT) copyWasmFrom(process.env.RASTERPROOF_PREBUILT);
    else await buildWasm();
    buildWeb();
  },
  bench: (args) => runLong('e2e/bench/main.js', args),
  soak: (args) => runLong('e2e/soak/main.js', args),
  'build:wasm': buildWasm,
  'build:web': buildWeb,
  'test:native': testNative,
  'install:browsers': installBrowsers,
  async start(args) {
    await build();
    run(process.execPath, ['web/cli/rasterproof.js', 'serve', ...args]);
  },
  async lint() {
    await buildWasm();
    await lintWeb();
    lintNative();
  },
  format() {
    run('clang-format', ['-i', ...cppFiles()], nativeEnvironment());
    runPackage('biome', ['check', '--write']);
  },
  async schema() {
    await buildWasm();
    (await import('./report-schema.js')).writeReportSchema();
  },
  'check:native'() {
    lintNative();
    testNative();
  },
  async 'check:web'() {
    await build();
    await lintWeb();
    announce('Testing under Node');
    // The native half is using the cores too, so the limit is only for a test that hangs.
    runPackage('vitest', ['run', '--dir', 'web', '--testTimeout=180000', '--hookTimeout=180000']);
  },
  async 'test:web'() {
    await runTogether('check:web', 'install:browsers');
    announce('Testing in browsers');
    runPackage('playwright', ['test', '--config', 'e2e']);
  },
  // Linking and the native tests keep only one core busy, so neither half waits for the other.
  async test() {
    nativeEnvironment();
    await runTogether('test:web', 'check:native');
  },
};

try {
  const [name = '', ...args] = process.argv.slice(2);
  const task = tasks[name];
  if (!task) throw new TaskError(`choose a task: ${Object.keys(tasks).join(', ')}`);
  // npm runs `prepare` at the end of an install of its own, or before it packs.
  if (name !== 'prepare' || !existsSync(join(root, 'node_modules'))) installPackages();
  await task(args);
} catch (error) {
  if (!(error instanceof TaskError)) throw error;
  console.error(`rasterproof: ${error.message}`);
  process.exitCode = 1;
}
