import { withCore } from '../core/core.ts';
import { InputError, isInputError, messageOf } from '../core/errors.ts';
import type { Fault, Size } from '../core/types.ts';
import { faultOf } from '../pipeline/verify.ts';
import { slug } from '../report/files.ts';
import {
  type DeviceReport,
  type JudgedRun,
  overallVerdict,
  type PictureName,
  type Run,
  type RunSubject,
  type Shard,
  subjectOf,
  type Verdict,
  type VerifyReport,
} from '../report/types.ts';
import type { RunPngs } from '../report/verify-html.ts';
import { runTitle } from '../report/words.ts';
import { BUILT_IN_SCENES } from '../scene/built-in.ts';
import { baseNameOf } from '../scene/files.ts';
import { Driver, type DriverOptions, NO_BROWSER, RunnerError } from './driver.ts';
import { OutFolder, progress, VERDICT_FILES } from './output.ts';
import { printReport, stopwatch, writeReports } from './reports.ts';
import { type NamedScene, scenesNamedBy, withScene } from './scenes.ts';
import { verifyText } from './verify-text.ts';

export interface VerifyOptions extends DriverOptions {
  size?: Size;
  tick?: number;
  fault?: string;
  pixel?: [number, number][];
  out?: string;
  saveBuffers?: boolean;
  shard?: Shard;
  json?: boolean;
}

/** Runs scenes one after another. Whatever goes wrong with one, the others still get their results. */
class Suite {
  readonly runs: Run[] = [];
  readonly pngs = new Map<Run, RunPngs>();
  readonly seconds = new Map<Run, number>();
  private readonly lap = stopwatch();
  readonly notes = new Set<string>();
  readonly badInput: string[] = [];
  head = NO_BROWSER;
  private driver: Promise<Driver> | undefined;

  constructor(
    private readonly options: VerifyOptions,
    private readonly folder: OutFolder | undefined,
  ) {}

  /** `mayHideFault` lets a scene in which the fault cannot show be passed over. */
  async verifyScene(name: string, mayHideFault: boolean): Promise<void> {
    try {
      await withScene(name, this.options.size, (loaded) => this.verifyLoaded(loaded));
    } catch (error) {
      if (mayHideFault && error instanceof RunnerError && error.failure === 'cannot-show') {
        this.notes.add(`Passed over ${error.message}.`);
        return;
      }
      if (isInputError(error)) this.badInput.push(error.message);
      this.add({ scene: name, verdict: 'error', reason: messageOf(error) });
    }
  }

  async close(): Promise<void> {
    const driver = await this.driver?.catch(() => undefined);
    this.driver = undefined;
    await driver?.close();
  }

  /** A browser that died is replaced. One that never started is not tried again. */
  private async driverWith({ source }: NamedScene): Promise<Driver> {
    if ((await this.driver)?.usable === false) await this.close();
    this.driver ??= Driver.start(this.options);
    const driver = await this.driver;
    this.head = driver.head;
    for (const note of driver.notes) this.notes.add(note);
    await driver.load(source, this.options.size);
    return driver;
  }

  private async verifyLoaded(loaded: NamedScene): Promise<void> {
    const { fault, pixel = [] } = this.options;
    const { width, height } = loaded.summary;
    const outside = pixel.find(([x, y]) => x >= width || y >= height);
    if (outside)
      throw new InputError(
        `${loaded.name}: pixel ${outside} is outside the ${width}x${height} image`,
      );
    const ticks = this.options.tick === undefined ? loaded.summary.ticks : [this.options.tick];
    const faults = await withCore((core) =>
      ticks.map((tick): Fault | null => {
        core.checkTick(tick);
        return fault === undefined ? null : faultOf(core, loaded.scene, fault, tick);
      }),
    );

    let driver = await this.driverWith(loaded);
    const hidden: string[] = [];
    const before = this.runs.length;
    for (const [index, tick] of ticks.entries()) {
      for (const device of driver.devices) {
        const subject = { ...subjectOf(loaded.name, loaded.summary, tick), ...device };
        try {
          if (!driver.usable) driver = await this.driverWith(loaded);
          subject.profile = await driver.run('profileAt', {
            api: device.api,
            size: { width, height },
          });
          this.record(await this.verifyRun(driver, subject, faults[index] ?? null));
        } catch (error) {
          if (error instanceof RunnerError && error.failure === 'cannot-show')
            hidden.push(error.message);
          else this.record({ ...subject, verdict: 'error', reason: messageOf(error) });
        }
      }
    }
    if (hidden.length === 0) return;
    if (this.runs.length === before)
      throw new RunnerError('cannot-show', `${loaded.name}: ${hidden[0]}`);
    this.notes.add(
      `Passed over ${hidden.length} runs of ${loaded.name} in which the fault cannot show.`,
    );
  }

  private async verifyRun(
    driver: Driver,
    subject: RunSubject & DeviceReport,
    plantedFault: Fault | null,
  ): Promise<JudgedRun> {
    const { fault, pixel = [], saveBuffers = false } = this.options;
    const { api, tick, scene } = subject;
    const { judged, pixels, files } = await driver.run('verify', {
      api,
      tick,
      fault,
      pixels: pixel,
      pictures: this.folder !== undefined,
      buffers: saveBuffers,
    });

    const run: JudgedRun = {
      ...subject,
      ...judged,
      notes: [...judged.notes, ...subject.notes],
      plantedFault,
      pixels,
    };
    const runFolder = `runs/${this.runs.length + 1}-${slug(baseNameOf(scene))}-tick${tick}-${api}`;
    const pngs: RunPngs = {};
    for (const file of files) {
      const bytes = driver.take(file);
      const [name = '', extension] = file.split('.');
      this.folder?.write(`${runFolder}/${file}`, bytes);
      run.files = { ...run.files, [name]: `${runFolder}/${file}` };
      if (extension === 'png') pngs[name as PictureName] = bytes;
    }
    this.pngs.set(run, pngs);
    return run;
  }

  private add(run: Run): void {
    this.runs.push(run);
    this.seconds.set(run, this.lap());
  }

  private record(run: Run): void {
    this.add(run);
    progress(`  ${runTitle(run)}: ${run.verdict}`);
  }
}

export async function verifyCommand(
  scenes: string[],
  options: VerifyOptions,
): Promise<Verdict | 'usage'> {
  if (options.saveBuffers && options.out === undefined)
    throw new InputError('--save-buffers needs --out');
  const { shard } = options;
  const builtIn = scenes.length === 0;
  const all = builtIn ? [...BUILT_IN_SCENES.keys()] : scenes.flatMap(scenesNamedBy);
  if (shard && shard.count > all.length) {
    throw new InputError(
      `--shard: ${all.length} scenes cannot be split into ${shard.count} shards`,
    );
  }
  const folder = options.out === undefined ? undefined : new OutFolder(options.out, VERDICT_FILES);
  const suite = new Suite(options, folder);
  try {
    for (const name of all.filter(
      (_, index) => !shard || index % shard.count === shard.index - 1,
    )) {
      await suite.verifyScene(name, builtIn);
    }
  } finally {
    await suite.close();
  }
  const { runs, badInput } = suite;
  if (runs.length === 0)
    throw new InputError(`the fault ${options.fault} cannot show in any built-in scene`);

  // Even a run that got nowhere writes its reports, so that no earlier pass is left standing.
  const { formatVersion, ...ranOn } = suite.head;
  const report: VerifyReport = {
    formatVersion,
    verdict: overallVerdict(runs),
    ...ranOn,
    notes: [...suite.notes],
    shard,
    runs,
  };
  if (folder) await writeReports(folder, report, suite.pngs, suite.seconds);
  printReport(report, verifyText(report, options.pixel !== undefined, options.out), options.json);
  return badInput.length > 0 ? 'usage' : report.verdict;
}
