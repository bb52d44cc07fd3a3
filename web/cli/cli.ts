import { Command, CommanderError, InvalidArgumentError, Option } from 'commander';
import { version } from '../../package.json';
import { withCore } from '../core/core.ts';
import { isInputError, messageOf } from '../core/errors.ts';
import { APIS, type Glossary, type Size } from '../core/types.ts';
import { STAGES } from '../labs/micropoly/shaders.ts';
import {
  GENERATED_SCENES,
  MODES,
  OBJ_SURFACES,
  PRESETS,
  RATE_MODES,
  SWITCHES,
} from '../labs/micropoly/types.ts';
import { MAX_CLOCK_MS, MAX_SEED } from '../lib/options.ts';
import { glossaryOf } from '../pipeline/verify.ts';
import type { Shard } from '../report/types.ts';
import { BUILT_IN_SCENES } from '../scene/built-in.ts';
import { calibrateCommand } from './calibrate.ts';
import { checkCommand } from './check.ts';
import { leaveNoEarlierPass, markArgumentsAsInputs } from './command-line.ts';
import { diceCommand } from './dice.ts';
import { diffCommand } from './diff.ts';
import { exitWhenWritten, watchPipes } from './ending.ts';
import { experimentsCommand } from './experiments.ts';
import { lintCommand } from './lint.ts';
import { mergeCommand } from './merge.ts';
import { complain, EXIT_STATUS, print, textTable } from './output.ts';
import { parseRange, probesCommand } from './probes.ts';
import { recordCommand } from './record.ts';
import { renderCommand, VIEWS } from './render.ts';
import { servePage } from './server.ts';
import { STACK_CHOICES } from './stacks.ts';
import { verifyCommand } from './verify.ts';

const DEFAULT_PORT = 4173;

function wholeNumber(least: number, most: number): (text: string) => number {
  return (text) => {
    const value = /^\+?\d+$/.test(text) ? Number(text) : Number.NaN;
    if (value >= least && value <= most) return value;
    throw new InvalidArgumentError(`It must be a whole number from ${least} to ${most}.`);
  };
}

function numberFrom(least: number, most: number): (text: string) => number {
  return (text) => {
    const value = Number(text.trim() || Number.NaN);
    if (value >= least && value <= most) return value;
    throw new InvalidArgumentError(
      text.includes(',')
        ? 'Write a decimal point, not a comma.'
        : `It must be a number from ${least} to ${most}.`,
    );
  };
}

function pair(text: string, separator: string, example: string): [number, number] {
  const match = new RegExp(`^(\\d{1,9}) *${separator} *(\\d{1,9})$`).exec(text);
  if (!match) throw new InvalidArgumentError(`Write it like ${example}.`);
  return [Number(match[1]), Number(match[2])];
}

function parseSize(text: string): Size {
  const [width, height] = pair(text, '[xX×]', '640x480');
  return { width, height };
}

function parseShard(text: string): Shard {
  const [index, count] = pair(text, '/', '2/3');
  if (index < 1 || index > count)
    throw new InvalidArgumentError(`Shards count from 1 to ${count}.`);
  return { index, count };
}

function parseServerUrl(text: string): string {
  if (/^(ws|http)s?:\/\//.test(text) && URL.canParse(text)) return text;
  throw new InvalidArgumentError('Write it like ws://host:3000/.');
}

const SCENE_HELP = `
A SCENE is a .json scene, a CGPROJECT33 text, a .gltf, .glb or .obj model, or a built-in name:
  ${[...BUILT_IN_SCENES.keys()].join(', ')}
`;
const JSON_HELP = 'print the report, and nothing else, on standard output';

function addFrameOptions(command: Command, ticks: string): Command {
  return command
    .option('--size <WxH>', "image size (default: the scene's own)", parseSize)
    .option(
      '--tick <N>',
      `tick of the spring clock (default: ${ticks})`,
      wholeNumber(0, 2 ** 31 - 1),
    );
}

function stackOption(): Option {
  return new Option('--stack <S>', 'browser and GPU stack').choices(STACK_CHOICES).default('auto');
}

function addBrowserOptions(command: Command, apis: readonly string[] = APIS): Command {
  return command
    .addOption(
      new Option('--api <A>', 'one API (default: all that the stack offers)').choices(apis),
    )
    .addOption(stackOption())
    .option(
      '--timeout <SECONDS>',
      'limit for each step in the browser',
      wholeNumber(1, 86_400),
      300,
    )
    .option(
      '--connect <URL>',
      'use the browser of a remote `playwright run-server --unsafe`',
      parseServerUrl,
    )
    .option('--json', JSON_HELP);
}

function addDiceOptions(command: Command): Command {
  const choice = (flags: string, help: string, names: readonly string[]): Option =>
    new Option(flags, help).choices(names);
  command
    .option('--cpu', 'run the simulator alone; needs no browser')
    .option('--size <WxH>', "image size (default: the scene's own)", parseSize)
    .addOption(
      choice(
        '--preset <P>',
        'the next five are 0.5, 4, 0.25, 0.05 and scatter; on mobile 0.8, 2, 0.25, 0.05 and gather',
        PRESETS,
      ).default('desktop'),
    )
    .option('--target-pixel <P>', 'area of a micropolygon, in square pixels', numberFrom(0.01, 1e9))
    .option('--max-subdiv <N>', 'a subpatch has at most 2^N cells a side', wholeNumber(0, 4))
    .option('--error-pixels <E>', 'largest projected deviation; 0 turns it off', numberFrom(0, 1e6))
    .option(
      '--normal-tolerance <R>',
      'largest turn of the normal, in radians; 0 turns it off',
      numberFrom(0, 4),
    )
    .addOption(choice('--mode <M>', 'how threads share the dicing', MODES))
    .addOption(choice('--rate-mode <R>', 'any whole rate (default), or powers of two', RATE_MODES))
    .option(
      '--budget <N>',
      'micropolygons a frame (default: from device limits)',
      wholeNumber(1, 2 ** 31 - 1),
    )
    .addOption(
      choice('--surface <S>', 'what an OBJ file is (default: catmull-clark)', OBJ_SURFACES),
    )
    .addOption(
      choice(
        '--fault <STAGE>',
        "plant a fault in one of the GPU's stages, which must then fail",
        STAGES,
      ),
    );
  for (const [name, label] of Object.entries(SWITCHES))
    command.option(`--no-${name}`, `turn off: ${label.toLowerCase()}`);
  return command;
}

async function serve({ port }: { port?: number }): Promise<void> {
  // Only a port that was asked for has to be that one.
  const server = await servePage(port ?? DEFAULT_PORT).catch((error: unknown) => {
    if (port !== undefined) throw error;
    return servePage(0);
  });
  print(`rasterproof is at ${server.url} (Ctrl-C stops it)`);
  await new Promise(() => {}); // until a signal ends the process
}

function program(glossary: Glossary, finish: (outcome: keyof typeof EXIT_STATUS) => void): Command {
  const root = new Command('rasterproof')
    .description(
      'Snapshots WebGL and WebGPU frames, and tells whether a GPU drew the right picture.',
    )
    .version(version)
    .exitOverride()
    .addHelpText('afterAll', ({ command }) => {
      const takesScene = !command.parent || command.usage().includes('SCENE');
      return `${takesScene ? SCENE_HELP : ''}\nExit status: 0 pass, 1 fail, 2 bad usage or input, 3 could not run.`;
    });

  root
    .command('serve')
    .description('serve the page on this machine')
    .option('--port <N>', `port (default: ${DEFAULT_PORT}, or a free one)`, wholeNumber(0, 65_535))
    .action(serve);

  const faults = [
    ...glossary.faults.map(({ name, unit }) => ['', name, unit && `AMOUNT: ${unit}`]),
    ...(glossary.featureFaults ?? []).map((name) => ['', name, 'in a scene with that feature']),
  ];
  addBrowserOptions(addFrameOptions(root.command('verify'), 'all that the scene lists'))
    .description('draw scenes on the GPU and judge every pixel')
    .argument('[SCENE...]', 'scenes, or folders of models (default: the built-in suite)')
    .option('--fault <F[=AMOUNT]>', "plant a fault in the GPU's side, which must then fail")
    .option(
      '--pixel <X,Y>',
      'explain this pixel; may be repeated',
      (text, pixels: [number, number][] = []) => [...pixels, pair(text, ',', '64,48')],
    )
    .option('--shard <I/N>', 'run the I-th of N shares of the scenes', parseShard)
    .option('--out <DIR>', 'write report.json, report.html, junit.xml and images')
    .option('--save-buffers', "also write both sides' full buffers as .npy files")
    .addHelpText('after', `\nFaults:\n${textTable(faults)}`)
    .action(async (scenes, options) => finish(await verifyCommand(scenes, options)));

  root
    .command('record')
    .description("save the WebGL or WebGPU work behind one frame of a page's canvas")
    .argument('<PAGE>', 'a URL, or an HTML file, which is served from its own folder')
    .requiredOption('--out <FILE>', 'required: the .rprec file to write')
    .addOption(stackOption())
    .addOption(
      new Option('--size <WxH>', 'size of the viewport')
        .argParser(parseSize)
        .default({ width: 800, height: 600 }, '800x600'),
    )
    .option('--canvas <SELECTOR>', 'which canvas (default: the first with WebGL or WebGPU)')
    .option('--wait-for <EXPRESSION>', 'take the next frame after this JavaScript is true')
    .option('--native', "show the page the device's own capabilities, and not the fixed set")
    .option('--seed <N>', "seed the page's Math.random", wholeNumber(0, MAX_SEED))
    .option(
      '--clock <MS>',
      "stop the page's clocks at this many milliseconds after it was opened",
      numberFrom(0, MAX_CLOCK_MS),
    )
    .option(
      '--timeout <SECONDS>',
      'limit for each step (default: 60, or 15 for an idle page to draw)',
      wholeNumber(1, 86_400),
    )
    .action(recordCommand);

  root
    .command('check')
    .description('judge recordings of pages, and captures from another renderer; needs no browser')
    .argument('<FILE...>', '.rprec and .rpcap files')
    .option('--sensitivity', "also list the faults that a capture's buffers could not reveal")
    .option('--out <DIR>', 'write report.json, report.html, junit.xml and images')
    .option('--json', JSON_HELP)
    .action(async (files, options) => finish(await checkCommand(files, options)));

  root
    .command('diff')
    .description("compare two recordings' canonical images, and say what changed; needs no browser")
    .argument('<OLD>', 'a .rprec file')
    .argument('<NEW>', 'another')
    .option('--out <DIR>', 'write report.json, report.html and the three images')
    .option('--json', JSON_HELP)
    .action(async (older, newer, options) => finish(await diffCommand(older, newer, options)));

  root
    .command('lint')
    .description('find the shader lines that may look different on another GPU; needs no browser')
    .argument('<FILE...>', '.rprec files')
    .option('--out <DIR>', 'write report.json, report.html, report.sarif and maps of the pixels')
    .option('--json', JSON_HELP)
    .action(async (files, options) => finish(await lintCommand(files, options)));

  root
    .command('merge')
    .description('join reports into one table of scenes and devices')
    .argument('<REPORT...>', 'report.json files, or the folders that hold them')
    .option('--out <DIR>', 'write report.json, report.html, report.md and junit.xml')
    .option('--json', JSON_HELP)
    .action(async (reports, options) => finish(await mergeCommand(reports, options)));

  addFrameOptions(root.command('render'), "the scene's first")
    .description("write a scene's reference buffers, or a recording's image; needs no browser")
    .argument('<SCENE>', 'a scene, or a .rprec file, which gives image.png alone')
    .addOption(new Option('--view <VIEW>', 'renderer').choices(VIEWS).default('raster'))
    .requiredOption('--out <DIR>', 'required: where to write color.npy, position.npy and image.png')
    .action(renderCommand);

  addBrowserOptions(root.command('calibrate'))
    .description("measure the device's profile")
    .option('--size <WxH>', 'the size that will be drawn (default: 64x64)', parseSize)
    .action(async (options) => finish(await calibrateCommand(options)));

  addBrowserOptions(addFrameOptions(root.command('experiments'), "the scene's first"))
    .description('change one variable of the rasterizer at a time, and measure the effect')
    .argument('[SCENE]', 'scene', 'perspective')
    .option('--cpu', 'leave out the pairs that need a browser')
    .option('--out <DIR>', 'write JSON, CSV, images, plots and a page')
    .action(async (scene, options) => finish(await experimentsCommand(scene, options)));

  addBrowserOptions(root.command('probes'))
    .description("measure what the device's arithmetic does, and whether that is allowed")
    .option(
      '--expression <WGSL>',
      'try this WGSL or GLSL expression or function instead, such as "a * b + c"',
    )
    .option('--file <FILE>', 'read that expression or function from a file')
    .option(
      '--range <NAME=LOW..HIGH>',
      'range of an input such as x, uv or uv.y (default: 0..1, or 0..255 for an integer); may be repeated',
      parseRange,
    )
    .option(
      '--compare <REPORT...>',
      'show where two saved reports differ, and exit with 0; needs no browser',
    )
    .option('--out <DIR>', 'write report.json, report.html and CSV files')
    .action(async (options) => finish(await probesCommand(options)));

  addDiceOptions(addBrowserOptions(root.command('dice'), ['webgpu']))
    .description(
      'dice a scene into micropolygons on WebGPU, and compare each stage with the simulator',
    )
    .argument('<SCENE>', `any scene, or one of ${GENERATED_SCENES.join(', ')}`)
    .option('--out <DIR>', 'write mesh.obj, report.json, the image and heat maps')
    .action(async (scene, options) => finish(await diceCommand(scene, options)));

  return root;
}

watchPipes();
markArgumentsAsInputs();
try {
  const glossary = await withCore(glossaryOf);
  await program(glossary, (outcome) => {
    process.exitCode = EXIT_STATUS[outcome];
  }).parseAsync();
} catch (error) {
  if (error instanceof CommanderError) {
    process.exitCode = error.exitCode === 0 ? 0 : EXIT_STATUS.usage;
  } else {
    complain(messageOf(error));
    process.exitCode = isInputError(error) ? EXIT_STATUS.usage : EXIT_STATUS.error;
  }
  if (process.exitCode !== 0) leaveNoEarlierPass();
}
await exitWhenWritten();
