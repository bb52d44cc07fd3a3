import {
  type Core,
  type FeatureFrame,
  type Image,
  present,
  type Scene,
  type Verification,
  withCore,
} from '../core/core.ts';
import { InputError } from '../core/errors.ts';
import type { Api, Buffers, Fault, Frame, Glossary, Picture, Profile } from '../core/types.ts';
import type { DrawPlan } from '../gpu/backend.ts';
import { planWithFault } from '../gpu/faults.ts';
import { npy } from '../report/files.ts';
import { unfitDeviceText } from '../report/markdown.ts';
import type { Judged, PictureName, PixelReport } from '../report/types.ts';
import { type Device, reportOf } from './devices.ts';

export interface VerifyOptions {
  tick: number;
  /** `NAME` or `NAME=AMOUNT`, to plant in the device's frame. */
  fault?: string;
  /** Settings in which the reference is to differ from the measured profile. */
  reference?: object;
  /** Called before each step. It may throw to stop the run. */
  onStep?: (step: string) => void | Promise<void>;
}

export class FaultCannotShow extends InputError {}

export function glossaryOf(core: Core): Glossary {
  return { ...JSON.parse(core.glossary()), featureFaults: core.featureFaults() };
}

/** Whether `NAME` or `NAME=AMOUNT` is planted in the frame that has a scene's features. */
export function isFeatureFault(core: Core, text: string | undefined): text is string {
  const names: string[] = core.featureFaults();
  const [name = '', amount] = text?.split('=') ?? [];
  if (!names.includes(name)) return false;
  if (amount !== undefined) throw new InputError(`the fault ${name} takes no amount`);
  return true;
}

export function faultOf(core: Core, scene: Scene, text: string, tick: number): Fault {
  return isFeatureFault(core, text) ? { name: text, amount: 0 } : scene.readFault(text, tick);
}

/** Nothing for a fault of the features. */
export function geometryFaultOf(
  core: Core,
  scene: Scene,
  text: string | undefined,
  tick: number,
): Fault | undefined {
  return text === undefined || isFeatureFault(core, text) ? undefined : scene.readFault(text, tick);
}

/** What the core predicts under. Without a device it is the default profile. */
export function referenceOf(profile: Profile | undefined, settings?: object): string {
  return JSON.stringify({ api: 'webgpu', ...profile, ...settings });
}

export function planOf(
  scene: Scene,
  tick: number,
  api: Api,
  fault: Fault | undefined,
  frame: Frame = scene.freeze(tick),
): DrawPlan {
  const frameAfter = (ticks: number): Frame => scene.freeze(tick + ticks);
  return fault ? planWithFault(fault, { frame, api, frameAfter }) : { frame };
}

/** Has the device draw a scene and its controls, and judges them. The caller deletes the result. */
export function verify(
  scene: Scene,
  device: Device,
  options: VerifyOptions,
): Promise<Verification> {
  const { tick, onStep } = options;
  const { backend } = device;
  return withCore(async (core, own) => {
    const frame: Frame = scene.freeze(tick);
    const profile = await device.profileAt(frame);
    if (!profile.fits)
      throw new Error(unfitDeviceText(reportOf(device, profile), navigator.userAgent));
    await onStep?.('Predicting');
    const reference = referenceOf(profile, options.reference);
    const verification = own(new core.Verification(scene, tick, reference));
    verification.setMeasuredProfile(referenceOf(profile));

    const draw = (planted: Fault | undefined): Promise<Buffers> =>
      backend.draw(planOf(scene, tick, backend.api, planted, frame));
    const fault = geometryFaultOf(core, scene, options.fault, tick);
    if (fault && !verification.plant(fault.name, fault.amount)) {
      throw new FaultCannotShow(
        `the fault ${fault.name} cannot show in this scene at ${frame.width}x${frame.height}`,
      );
    }

    await onStep?.('Drawing on the GPU');
    const drawn = await draw(fault);
    await onStep?.('Judging');
    verification.judge(drawn);

    const controls: (Fault & { applicable: boolean })[] = verification.controls();
    for (const [index, control] of controls.entries()) {
      if (!control.applicable) continue;
      await onStep?.(`Running the control ${control.name}`);
      const faulty = await draw(control);
      await onStep?.(`Judging the control ${control.name}`);
      verification.judgeControl(index, faulty);
    }
    return verification.clone();
  });
}

/** Here and below, `features` is the scene's other judged frame, if it has one. */
export function judgedOf(verification: Verification, features?: FeatureFrame): Judged {
  return JSON.parse(features ? features.report(verification) : verification.report());
}

export function inspect(
  verification: Verification,
  x: number,
  y: number,
  features?: FeatureFrame,
): PixelReport {
  const report: PixelReport = JSON.parse(verification.inspect(x, y));
  return features ? { ...report, features: JSON.parse(features.inspect(x, y)) } : report;
}

/** The pixels that differ most tellingly, as [x, y]. */
export function worstPixels(
  verification: Verification,
  count: number,
  features?: FeatureFrame,
): [number, number][] {
  const wrong: Int32Array | undefined = features?.worstPixels(count);
  const flat: Int32Array = wrong?.length ? wrong : verification.worstPixels(count);
  return Array.from({ length: flat.length / 2 }, (_, i) => [
    flat[2 * i] ?? 0,
    flat[2 * i + 1] ?? 0,
  ]);
}

export function worstReports(verification: Verification, features?: FeatureFrame): PixelReport[] {
  return worstPixels(verification, 3, features).map(([x, y]) =>
    inspect(verification, x, y, features),
  );
}

/** The judged channel that makes the most telling picture. */
export function mainChannelOf(verification: Verification): 'color' | 'depth' | 'id' {
  return (['color', 'depth'] as const).find((channel) => verification.judges(channel)) ?? 'id';
}

export function picturesOf(
  verification: Verification,
  features?: FeatureFrame,
): Promise<Partial<Record<PictureName, Picture>>> {
  return withCore((core) => {
    const predicted = present(verification.predicted());
    const device = present(verification.device());
    const channel = mainChannelOf(verification);
    return {
      reference: predicted.paint(channel, predicted),
      device: device.paint(channel, predicted),
      difference: predicted.paintDifference(device, channel, core.defaultGain),
      causes: verification.paintCauses(false),
      ...(verification.hasIdeal() && { 'ideal-causes': verification.paintCauses(true) }),
      ...(features && {
        'features-reference': features.predicted(),
        'features-device': features.device(),
        'features-difference': core.paintLevelDifference(features.predicted(), features.device()),
        'features-causes': features.paintCauses(verification),
      }),
    };
  });
}

/** One side's two attachments as .npy files, by name. */
export function bufferFiles(side: string, image: Image): Record<string, Uint8Array<ArrayBuffer>> {
  const buffers: Buffers = image.buffers();
  return {
    [`${side}-color.npy`]: npy(buffers, buffers.color),
    [`${side}-position.npy`]: npy(buffers, buffers.position),
  };
}
