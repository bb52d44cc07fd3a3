import { present, type Scene, type Verification, withCore } from '../core/core.ts';
import { InputError } from '../core/errors.ts';
import type { Fault, Frame, Picture } from '../core/types.ts';
import { planWithFault } from '../gpu/faults.ts';
import type { Judged, PictureName, PixelReport } from '../report/types.ts';
import type { Device } from './devices.ts';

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

/** Has the device draw a scene and its controls, and judges them. The caller deletes the result. */
export function verify(
  scene: Scene,
  device: Device,
  options: VerifyOptions,
): Promise<Verification> {
  const { tick, onStep } = options;
  const { backend, profile } = device;
  return withCore(async (core, own) => {
    if (!profile.fits)
      throw new Error('this device fits no profile, so its frame cannot be predicted');
    await onStep?.('Predicting');
    const reference = JSON.stringify({ ...profile, ...options.reference });
    const verification = own(new core.Verification(scene, tick, reference));

    const frame: Frame = scene.freeze(tick);
    const planting = {
      frame,
      api: backend.api,
      frameAfter: (ticks: number) => scene.freeze(tick + ticks),
    };
    const fault: Fault | undefined =
      options.fault === undefined ? undefined : scene.readFault(options.fault, tick);
    if (fault && !verification.plant(fault.name, fault.amount)) {
      throw new FaultCannotShow(
        `the fault ${fault.name} cannot show in this scene at ${frame.width}x${frame.height}`,
      );
    }

    await onStep?.('Drawing on the GPU');
    const drawn = await backend.draw(fault ? planWithFault(fault, planting) : { frame });
    await onStep?.('Judging');
    verification.judge(drawn);

    const controls: (Fault & { applicable: boolean })[] = verification.controls();
    for (const [index, control] of controls.entries()) {
      if (!control.applicable) continue;
      await onStep?.(`Running the control ${control.name}`);
      verification.judgeControl(index, await backend.draw(planWithFault(control, planting)));
    }
    return verification.clone();
  });
}

export function judgedOf(verification: Verification): Judged {
  return JSON.parse(verification.report());
}

export function inspect(verification: Verification, x: number, y: number): PixelReport {
  return JSON.parse(verification.inspect(x, y));
}

/** The pixels that differ most tellingly, as [x, y]. */
export function worstPixels(verification: Verification, count: number): [number, number][] {
  const flat: Int32Array = verification.worstPixels(count);
  return Array.from({ length: flat.length / 2 }, (_, i) => [
    flat[2 * i] ?? 0,
    flat[2 * i + 1] ?? 0,
  ]);
}

export function picturesOf(verification: Verification): Promise<Record<PictureName, Picture>> {
  return withCore((core) => {
    const predicted = present(verification.predicted());
    const device = present(verification.device());
    return {
      reference: predicted.paint('color', predicted),
      device: device.paint('color', predicted),
      difference: predicted.paintDifference(device, 'color', core.defaultGain),
      causes: verification.paintCauses(false),
      'ideal-causes': verification.paintCauses(true),
    };
  });
}
