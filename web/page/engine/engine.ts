// The page's worker. The core and both GPU back ends run here, so that the page never waits.

import { expose, transfer } from 'comlink';
import { zipSync } from 'fflate';
import { present, type Scene, type Verification, withCore } from '../../core/core.ts';
import { InputError, isInputError, messageOf } from '../../core/errors.ts';
import { preferThreads } from '../../core/threads.ts';
import { APIS, type Api, type Glossary, type SpringCurves } from '../../core/types.ts';
import { ApiUnavailable } from '../../gpu/backend.ts';
import { runExperiments } from '../../labs/experiments/run.ts';
import { diceDeviceOf } from '../../labs/micropoly/device.ts';
import { outlineOf, probeAll, probeExpression } from '../../labs/precision/run.ts';
import type { Formula, Outline, ProbeRun } from '../../labs/precision/types.ts';
import { CAPTURE_EXTENSION } from '../../lib/capture-file.ts';
import { Devices, reportOf } from '../../pipeline/devices.ts';
import {
  bufferFiles,
  faultOf,
  glossaryOf,
  inspect,
  judgedOf,
  mainChannelOf,
  picturesOf,
  worstPixels,
  worstReports,
} from '../../pipeline/verify.ts';
import { json, png, pngsOf } from '../../report/files.ts';
import {
  type JudgedRun,
  opaqueSubjectOf,
  type PixelReport,
  subjectOf,
  type VerifyReport,
} from '../../report/types.ts';
import { verifyHtml } from '../../report/verify-html.ts';
import { extensionOf } from '../../scene/files.ts';
import { SceneDocument } from '../../scene/open.ts';
import { CaptureStudy } from './capture-study.ts';
import { type DicedFrame, DiceView, type Dicing } from './dice-view.ts';
import {
  type DeviceAnswer,
  type ExperimentsAnswer,
  type FilesAsked,
  type Look,
  type Opened,
  PAGE_HEAD,
  type Pictures,
  type Refused,
  type Setup,
  type Shown,
  type Source,
  toBitmap,
} from './protocol.ts';
import { SourceReader } from './source-reader.ts';
import { Study } from './study.ts';
import { sendErrorPlaces } from './thrown-errors.ts';

const WORST_PIXELS = 200;

/** The page makes one call at a time, and may call `supersede` meanwhile. */
export class Engine {
  private readonly devices = new Devices();
  private opened:
    | { name: string; reader: SourceReader; document: SceneDocument; json: string; scene?: Scene }
    | undefined;
  private readonly diceView = new DiceView();
  private study: Study | undefined;
  private capture: CaptureStudy | undefined;
  private run: JudgedRun | undefined;
  private superseded = false;

  glossary(): Promise<Glossary> {
    return withCore(glossaryOf);
  }

  device(api: Api): Promise<DeviceAnswer> {
    return this.devices.get(api).then((device) => reportOf(device), messageOf);
  }

  /** The scene that was open stays so if this one is refused. A lenient open takes a text with mistakes. */
  async open(source: Source, lenient: boolean): Promise<Opened | Refused> {
    const { entry } = source;
    const reader = new SourceReader(source);
    try {
      if (extensionOf(entry) === CAPTURE_EXTENSION) {
        const capture = await CaptureStudy.open(entry, reader.read(entry) ?? new Uint8Array());
        this.close();
        this.capture = capture;
        const channel = mainChannelOf(capture.verification);
        return { json: '{}', ...reader.asked, capture: { api: capture.run.api, channel } };
      }
      const document = await SceneDocument.open(reader.entry, reader.read);
      const scene = await document.build().catch((error: unknown) => {
        if (lenient && isInputError(error)) return undefined;
        document.delete();
        throw error;
      });
      this.close();
      this.opened = { name: entry, reader, document, json: document.json, scene };
      return { json: document.json, ...reader.asked };
    } catch (error) {
      if (!isInputError(error)) throw error;
      return { refusal: `${entry}: ${error.message}`, ...reader.asked };
    }
  }

  /** An edit may name more files than the scene did when it was opened. */
  filesAsked(): FilesAsked | undefined {
    return this.opened?.reader.asked;
  }

  async show(setup: Setup, look: Look): Promise<Shown> {
    this.opened?.reader.forgetMissingModels();
    const study = this.capture ?? (await this.studyOf(setup));
    const pictures: Pictures = {};
    for (const view of new Set(look.views)) {
      const painted = await study.paint(view, look).catch(messageOf);
      if (painted) pictures[view] = typeof painted === 'string' ? painted : await toBitmap(painted);
    }
    const bitmaps = Object.values(pictures).filter((picture) => typeof picture !== 'string');
    return transfer({ summary: study.summary, pictures }, bitmaps);
  }

  /** The visible triangles' edges within a box of pixels: x and y of each end. */
  async edges(setup: Setup, box: [number, number, number, number]): Promise<Float32Array> {
    const study = this.capture ?? (await this.studyOf(setup));
    return withCore(() => study.prediction.edges(...box));
  }

  async spring(text: string, object: number, lastTick: number): Promise<SpringCurves | undefined> {
    const scene = await this.sceneOf(text);
    return withCore(() => scene.springCurves(object, lastTick));
  }

  async verify(
    setup: Setup,
    onStep: (step: string) => void,
  ): Promise<{ run: JudgedRun; worst: [number, number][] }> {
    const { capture } = this;
    if (capture)
      return withCore(() => ({
        run: capture.run,
        worst: worstPixels(capture.verification, WORST_PIXELS),
      }));
    const { api, tick, fault } = setup;
    if (!api) throw new Error('there is no GPU to verify');
    this.superseded = false;
    this.run = undefined;
    const study = await this.studyOf(setup);
    const verification = await study.verify(api, (step) => {
      if (this.superseded) throw new Error('the scene has changed');
      void onStep(step);
    });
    const device = await this.devices.get(api);
    const deviceReport = reportOf(device, await device.profileAt(study.summary));
    const scene = await this.sceneOf(setup.json);
    return withCore((core) => {
      const { features } = study;
      const worst = worstPixels(verification, WORST_PIXELS, features);
      const judged = judgedOf(verification, features);
      this.run = {
        ...subjectOf(this.opened?.name ?? '', study.summary, tick),
        ...deviceReport,
        ...judged,
        notes: [...judged.notes, ...study.summary.notes],
        ...(Object.keys(study.byHand).length > 0 && { referenceSettings: { ...study.byHand } }),
        plantedFault: fault ? faultOf(core, scene, fault, tick) : null,
        pixels: worstReports(verification, features),
      };
      return { run: this.run, worst };
    });
  }

  /** Stops a verify that is under way at its next step. */
  supersede(): void {
    this.superseded = true;
  }

  inspect(x: number, y: number): Promise<PixelReport> {
    return withCore(() => inspect(this.judged().verification, x, y, this.study?.features));
  }

  async report(format: 'json' | 'html'): Promise<Blob> {
    const { run, verification } = this.judged();
    const report: VerifyReport = { ...PAGE_HEAD, verdict: run.verdict, notes: [], runs: [run] };
    if (format === 'json') return new Blob([json(report)]);
    const byRun = new Map([[run, pngsOf(await picturesOf(verification, this.study?.features))]]);
    return new Blob([verifyHtml(report, byRun, await this.glossary())]);
  }

  /** As a NumPy archive. Without a judged frame it holds the reference's alone. */
  async buffers(setup: Setup): Promise<Blob> {
    const { prediction, verification } = this.capture ?? (await this.studyOf(setup));
    return withCore(() => {
      const files = {
        ...bufferFiles('reference', present(prediction.image())),
        ...(verification && bufferFiles('device', present(verification.device()))),
      };
      return new Blob([new Uint8Array(zipSync(files, { level: 1 }))]);
    });
  }

  async experiments(setup: Setup): Promise<ExperimentsAnswer> {
    const devices = [];
    for (const api of APIS) devices.push(await this.devices.get(api).catch(() => []));
    const { summary } = await this.studyOf(setup);
    const scene = await this.sceneOf(setup.json);
    const { results, pictures } = await runExperiments(scene, setup.tick, devices.flat());
    const pngs = Object.entries(pictures).map(([name, picture]) => [
      name,
      new Blob([png(picture)], { type: 'image/png' }),
    ]);
    const subject = opaqueSubjectOf(
      this.opened?.name ?? '',
      summary,
      setup.tick,
      'The experiments draw',
    );
    return {
      report: {
        ...PAGE_HEAD,
        ...subject,
        devices: devices.flat().map((device) => reportOf(device)),
        ...results,
      },
      pngs: Object.fromEntries(pngs),
    };
  }

  /** Without WebGPU, the simulator runs alone. */
  async dice(text: string, dicing: Dicing, moving: boolean): Promise<DicedFrame> {
    try {
      const device = await this.devices.get('webgpu').catch((error: unknown) => {
        if (error instanceof ApiUnavailable) return undefined;
        throw error;
      });
      const on = device ? diceDeviceOf(device, dicing.fault || undefined) : undefined;
      const frame = await this.diceView.frame(
        dicing.scene || (await this.sceneOf(text)),
        dicing,
        on,
        moving,
      );
      return { ...frame, adapter: device?.backend.adapter };
    } catch (error) {
      this.diceView.forget();
      throw error;
    }
  }

  flicker(dicing: Dicing): Promise<number> {
    return this.diceView.flicker(dicing);
  }

  outlineOf(formula: Formula): Promise<Outline> {
    return outlineOf(formula);
  }

  /** Every probe, or else one expression. */
  async probe(api: Api, formula?: Formula, onStep?: (step: string) => void): Promise<ProbeRun> {
    const { backend } = await this.devices.get(api);
    const results = await (formula ? probeExpression(backend, formula) : probeAll(backend, onStep));
    return { api, adapter: backend.adapter, ...results };
  }

  private judged(): { run: JudgedRun; verification: Verification } {
    if (this.capture) return this.capture;
    const verification = this.study?.verification;
    if (!this.run || !verification) throw new Error('no frame has been judged');
    return { run: this.run, verification };
  }

  private async sceneOf(text: string): Promise<Scene> {
    const { opened } = this;
    if (!opened) throw new InputError('This needs a scene, and a capture is open.');
    if (opened.scene && opened.json === text) return opened.scene;
    const scene = await opened.document.build(text);
    opened.scene?.delete();
    Object.assign(opened, { scene, json: text });
    return scene;
  }

  private async studyOf(setup: Setup): Promise<Study> {
    if (this.study && JSON.stringify(this.study.setup) === JSON.stringify(setup)) return this.study;
    const scene = await this.sceneOf(setup.json);
    this.forgetStudy();
    this.study = await Study.make(setup, scene, this.devices);
    return this.study;
  }

  private close(): void {
    this.forgetStudy();
    for (const held of [this.opened?.scene, this.opened?.document, this.capture]) held?.delete();
    this.opened = this.capture = undefined;
  }

  private forgetStudy(): void {
    this.study?.delete();
    this.study = this.run = undefined;
  }
}

preferThreads();
sendErrorPlaces();
expose(new Engine());
