// Finds or installs the C++ toolchain. What is installed lives in the user's cache folder, so every
// checkout shares it.

import { createHash } from 'node:crypto';
import { copyFileSync, existsSync, rmSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, dirname, join } from 'node:path';
import { announce, findOnPath, root, run, spawnProgram, TaskError } from './shell.js';

const OLDEST_EMSCRIPTEN_MAJOR = 4;
const EMSCRIPTEN = ['emscripten=4.0.9'];
// conda-forge pairs that Emscripten with binaryen 117, with which it cannot link at -O2 or -O3. The
// two cannot be solved together, so the newer binaryen has an environment of its own.
const BINARYEN = ['binaryen=121'];
const TOOLS_AND_LIBRARIES = [
  'cmake=4',
  'ninja=1',
  'glm=1.0.3',
  'nlohmann_json=3.12',
  'tinyobjloader=2.0.0rc13',
  'gtest=1',
];
// From 22 on, clang-tidy passes over library headers, where it otherwise spends most of its time.
// It reads the compiler's precompiled header, so the two must match. Emscripten needs Clang 21.
const NATIVE_COMPILER_AND_LINTERS = ['clangxx=22', 'compiler-rt=22', 'clang-tools=22'];

const cacheFolder =
  process.env.RASTERPROOF_CACHE ??
  join(process.env.XDG_CACHE_HOME ?? join(homedir(), '.cache'), 'rasterproof');

// A conda environment has another layout on Windows.
const WINDOWS = process.platform === 'win32';
const librariesOf = (/** @type {string} */ prefix) => (WINDOWS ? join(prefix, 'Library') : prefix);
const programFoldersOf = (/** @type {string} */ prefix) => [
  join(librariesOf(prefix), 'bin'),
  ...(WINDOWS ? [prefix, join(prefix, 'Scripts')] : []),
];

function hasSuitableEmscripten() {
  const { stdout } = spawnProgram('emcc', ['-dumpversion'], {});
  return Number.parseInt(stdout ?? '', 10) >= OLDEST_EMSCRIPTEN_MAJOR;
}

/**
 * The folder of a conda environment that holds `packages`, created if need be.
 * @param {string} name
 * @param {string[]} packages
 * @returns {string | undefined} nothing when it is absent and no conda client is on PATH
 */
function condaEnvironment(name, packages) {
  const digest = createHash('sha256').update(packages.join(' ')).digest('hex').slice(0, 8);
  const prefix = join(cacheFolder, `${name}-${digest}`);
  const finished = join(prefix, '.finished');
  if (existsSync(finished)) return prefix;

  const client = findOnPath('micromamba', 'mamba', 'conda');
  if (!client) return undefined;
  announce(`Installing ${packages.join(' ')} into ${prefix} (once)`);
  rmSync(prefix, { recursive: true, force: true });
  run(client, [
    'create',
    '-y',
    '-p',
    prefix,
    '--override-channels',
    '-c',
    'conda-forge',
    ...packages,
  ]);
  writeFileSync(finished, '');
  return prefix;
}

/**
 * The environment variables under which CMake and Emscripten run.
 * @returns {NodeJS.ProcessEnv}
 */
export function toolchainEnvironment() {
  const path = [process.env.PATH, join(root, 'node_modules', '.bin')].join(delimiter);

  if (hasSuitableEmscripten()) {
    // Without a conda client, the remaining tools and libraries are the system's own.
    const tools = condaEnvironment('tools', TOOLS_AND_LIBRARIES);
    return tools ? environmentWith(tools, path) : { ...process.env, PATH: path };
  }

  const toolchain = condaEnvironment('toolchain', [...EMSCRIPTEN, ...TOOLS_AND_LIBRARIES]);
  const binaryen = condaEnvironment('binaryen', BINARYEN);
  if (!toolchain || !binaryen) {
    throw new TaskError(
      `no C++ toolchain: put micromamba, mamba or conda on PATH, or Emscripten ${OLDEST_EMSCRIPTEN_MAJOR} or newer`,
    );
  }
  return {
    ...environmentWith(toolchain, path),
    EM_BINARYEN_ROOT: librariesOf(binaryen),
    EMCC_CFLAGS: '-Wno-version-check',
  };
}

/**
 * Emscripten compiles libc++ on first use, once with threads and once without, for two minutes of a
 * core each. The threaded one links into both modules, as the core's own objects do, so the pinned
 * toolchain gets it under both names. Anyone's own Emscripten is left alone.
 */
export function buildLibcxxOnce() {
  const env = toolchainEnvironment();
  if (hasSuitableEmscripten()) return;
  const cache = spawnProgram('em-config', ['CACHE'], { env }).stdout?.trim();
  if (!cache) throw new TaskError('em-config did not run');
  const plain = join(cache, 'sysroot/lib/wasm32-emscripten/libc++-legacyexcept.a');
  if (existsSync(plain)) return;
  run('embuilder', ['build', 'libc++-mt-legacyexcept'], env);
  copyFileSync(join(dirname(plain), 'libc++-mt-legacyexcept.a'), plain);
}

/**
 * The toolchain's environment, with the native compiler, clang-format and clang-tidy.
 * @returns {NodeJS.ProcessEnv}
 */
export function nativeEnvironment() {
  const env = toolchainEnvironment();
  const native = condaEnvironment('native', NATIVE_COMPILER_AND_LINTERS);
  if (!native) return env;
  // CMake looks for a compiler in these prefixes before it looks on PATH.
  const prefixes = [librariesOf(native), env.CMAKE_PREFIX_PATH].join(delimiter);
  return {
    ...env,
    PATH: [...programFoldersOf(native), env.PATH].join(delimiter),
    CMAKE_PREFIX_PATH: prefixes,
  };
}

/**
 * @param {string} prefix
 * @param {string} path
 * @returns {NodeJS.ProcessEnv}
 */
function environmentWith(prefix, path) {
  return {
    ...process.env,
    PATH: [...programFoldersOf(prefix), path].join(delimiter),
    CMAKE_PREFIX_PATH: librariesOf(prefix),
  };
}
