import { withCore } from '../core/core.ts';
import { InputError, inPlace, isInputError, messageOf } from '../core/errors.ts';
import type { Size } from '../core/types.ts';
import { DiceSession, diceOnce, surfacesOf } from '../labs/micropoly/session.ts';
import {
  type BrokenDiceReport,
  type DiceChoices,
  type DiceReport,
  GENERATED_SCENES,
} from '../labs/micropoly/types.ts';
import { frameRows } from '../labs/micropoly/write-up.ts';
import { json, pngsOf } from '../report/files.ts';
import type { Verdict } from '../report/types.ts';
import { count } from '../report/words.ts';
import { deviceHeading } from './calibrate.ts';
import { type DriverOptions, NO_BROWSER, withDriver } from './driver.ts';
import { complain, OutFolder, print, progress, REPORTS_OF, textTable } from './output.ts';
import { type NamedScene, withScene } from './scenes.ts';

export interface DiceOptions extends DriverOptions, Omit<DiceChoices, 'size'> {
  size?: Size;
  cpu?: boolean;
  surface?: string;
  fault?: string;
  out?: string;
  json?: boolean;
}

interface Outcome {
  report: DiceReport;
  files: Record<string, Uint8Array>;
}

function choicesOf(options: DiceOptions): DiceChoices {
  const {
    preset,
    size,
    targetPixel,
    maxSubdiv,
    errorPixels,
    normalTolerance,
    budget,
    mode,
    rateMode,
  } = options;
  const { cull, occlusion, coarse, merge, reuse, sort, raster } = options;
  return {
    ...{ preset, targetPixel, maxSubdiv, errorPixels, normalTolerance, budget, mode, rateMode },
    ...{ cull, occlusion, coarse, merge, reuse, sort, raster },
    size: size && [size.width, size.height],
  };
}

async function onCpu(
  scene: string,
  loaded: NamedScene | undefined,
  options: DiceOptions,
): Promise<Outcome> {
  const request = {
    choices: choicesOf(options),
    objSurface: options.surface,
    files: options.out !== undefined,
  };
  const { results, pictures, obj } = await diceOnce(loaded?.scene ?? scene, request);
  const pngs = Object.entries(pngsOf(pictures)).map(([name, bytes]) => [`${name}.png`, bytes]);
  return {
    report: { ...NO_BROWSER, scene, adapter: null, profile: null, plantedFault: null, ...results },
    files: { ...Object.fromEntries(pngs), ...(obj && { 'mesh.obj': obj }) },
  };
}

async function onGpu(
  scene: string,
  loaded: NamedScene | undefined,
  options: DiceOptions,
): Promise<Outcome> {
  const choices = choicesOf(options);
  // Bad input is refused before a browser starts. Only the device knows how large a budget may be.
  await withCore(async (_, own) =>
    own(
      await DiceSession.open(own(await surfacesOf(loaded?.scene ?? scene, options.surface)), {
        ...choices,
        budget: 1,
      }),
    ),
  );
  return withDriver({ ...options, api: 'webgpu' }, async (driver) => {
    if (loaded) await driver.load(loaded.source, options.size);
    const { fault, surface: objSurface } = options;
    const { results, device, files } = await driver.run('dice', {
      generated: loaded ? undefined : scene,
      choices,
      objSurface,
      fault,
      files: options.out !== undefined,
    });
    if (!options.json) print(deviceHeading(device, driver.head));
    return {
      report: {
        ...driver.head,
        scene,
        adapter: device.adapter,
        profile: device.profile,
        plantedFault: fault ?? null,
        ...results,
      },
      files: Object.fromEntries(files.map((name) => [name, driver.take(name)])),
    };
  });
}

function printReport(report: DiceReport): void {
  print(
    `${report.scene}, ${report.settings.size.join('x')}, ${report.settings.mode}, frame ${report.frames}`,
  );
  print(textTable(frameRows(report)));
  const stages = report.stages.map(({ name, verdict, compared, mismatches }) => [
    name,
    verdict,
    count(compared),
    count(mismatches),
  ]);
  if (stages.length > 0)
    print(`\n${textTable([['Stage', 'Verdict', 'Compared', 'Different'], ...stages])}`);
  print(`\n${report.verdict.toUpperCase()}: ${report.reason}`);
}

export async function diceCommand(scene: string, options: DiceOptions): Promise<Verdict> {
  if (options.cpu && options.fault)
    throw new InputError("--fault goes in the GPU's side, which --cpu leaves out");
  const folder =
    options.out === undefined ? undefined : new OutFolder(options.out, REPORTS_OF.dice);
  const run = (loaded?: NamedScene): Promise<Outcome> => {
    folder?.mustNotBeInput('mesh.obj', 'image.png');
    return inPlace(scene, () => (options.cpu ? onCpu : onGpu)(scene, loaded, options));
  };
  try {
    const { report, files } = await (GENERATED_SCENES.includes(scene)
      ? run()
      : withScene(scene, options.size, run, GENERATED_SCENES));
    for (const [name, bytes] of Object.entries(files)) folder?.write(name, bytes);
    folder?.write('report.json', json(report));
    for (const note of report.notes) progress(`note: ${note}`);
    if (options.json) process.stdout.write(json(report));
    else printReport(report);
    if (report.verdict === 'error') complain(report.reason);
    return report.verdict;
  } catch (error) {
    // No earlier pass may be left standing.
    const report = json({
      ...NO_BROWSER,
      scene,
      verdict: 'error',
      reason: messageOf(error),
    } satisfies BrokenDiceReport);
    folder?.write('report.json', report);
    if (options.json && !isInputError(error)) process.stdout.write(report);
    throw error;
  }
}
