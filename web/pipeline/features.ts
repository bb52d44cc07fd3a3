// The second frame of a scene that has textures, blending, multisampling, lines or points.

import { type FeatureFrame, type Scene, withCore } from '../core/core.ts';
import type { SceneSummary } from '../core/types.ts';
import { FEATURE_SHADERS } from '../gpu/plain-pass.ts';
import type { Device } from './devices.ts';
import { FaultCannotShow, isFeatureFault, referenceOf, type VerifyOptions } from './verify.ts';

/** Without a device, it is predicted for the canonical one. The caller deletes the result. */
export function featureFrameOf(scene: Scene, tick: number, device?: Device): Promise<FeatureFrame> {
  return withCore(async (core, own) => {
    const api = device?.backend.api ?? 'webgpu';
    const profile = device && referenceOf(await device.profileAt(JSON.parse(scene.summary())));
    const fit = device ? await device.fit() : own(new core.DeviceFit(api, undefined));
    return new core.FeatureFrame(scene, tick, FEATURE_SHADERS[api], fit, profile);
  });
}

/** Has the device draw the frame, with the fault if that is one of the features. */
export function drawFeatures(
  frame: FeatureFrame,
  { backend }: Device,
  fault: string | undefined,
): Promise<Uint8Array<ArrayBuffer>> {
  return withCore((core) =>
    backend.drawPlain(frame.pass(isFeatureFault(core, fault) ? fault : '')),
  );
}

/** Nothing for a scene without features. The caller deletes the result. */
export function verifyFeatures(
  scene: Scene,
  device: Device,
  { tick, fault, onStep }: VerifyOptions,
): Promise<FeatureFrame | undefined> {
  return withCore(async (core) => {
    const { features, width, height }: SceneSummary = JSON.parse(scene.summary());
    const planted = isFeatureFault(core, fault);
    const hidden = `the fault ${fault} cannot show in this scene at ${width}x${height}`;
    if (features.length === 0 && planted) throw new FaultCannotShow(hidden);
    if (features.length === 0) return undefined;

    await onStep?.('Measuring filters, blending and samples');
    const frame = await featureFrameOf(scene, tick, device);
    try {
      if (planted && !frame.plant(fault)) throw new FaultCannotShow(hidden);
      await onStep?.('Drawing the features on the GPU');
      const drawn = await drawFeatures(frame, device, fault);
      await onStep?.('Judging the features');
      frame.judge(drawn);
      return frame;
    } catch (error) {
      frame.delete();
      throw error;
    }
  });
}
