import {
  type Core,
  type FeatureFrame,
  type Image,
  type Prediction,
  present,
  type Scene,
  type Verification,
  withCore,
} from '../../core/core.ts';
import type { Api, Picture, SceneSummary } from '../../core/types.ts';
import type { Devices } from '../../pipeline/devices.ts';
import { verifyFeatures } from '../../pipeline/features.ts';
import {
  geometryFaultOf,
  isFeatureFault,
  planOf,
  referenceOf,
  verify,
} from '../../pipeline/verify.ts';
import { summaryOf } from '../../scene/open.ts';
import { FeatureViews, isFeatureView } from './feature-views.ts';
import type { Look, ReferenceSettings, Setup, View } from './protocol.ts';

/** The images of one setup, each made when it is first looked at. */
export class Study {
  readonly summary: SceneSummary;
  verification: Verification | undefined;
  /** The judged frame with the scene's features, if it has any. */
  features: FeatureFrame | undefined;
  private readonly featureViews: FeatureViews;
  private readonly images = new Map<View, Image>();

  private constructor(
    readonly setup: Setup,
    /** The settings of the reference that really differ from this device's profile. */
    readonly byHand: ReferenceSettings,
    private readonly scene: Scene,
    private readonly tick: number,
    readonly prediction: Prediction,
    private readonly devices: Devices,
  ) {
    this.summary = summaryOf(scene);
    this.featureViews = new FeatureViews(scene, tick, setup, devices);
  }

  static async make(setup: Setup, scene: Scene, devices: Devices): Promise<Study> {
    const size = await withCore(() => summaryOf(scene));
    const profile = setup.api && (await (await devices.get(setup.api)).profileAt(size));
    const measured: Record<string, unknown> = { interpolation: 'perspective', ...profile };
    const byHand = Object.fromEntries(
      Object.entries(setup.reference).filter(([key, value]) => value !== measured[key]),
    );
    return withCore((core, own) => {
      const whole = Number.isInteger(setup.tick);
      const drawn = whole ? scene : own(scene.posed(setup.tick));
      const tick = whole ? setup.tick : 0;
      const prediction = new core.Prediction(drawn, tick, referenceOf(profile, byHand));
      return new Study(setup, byHand, drawn.clone(), tick, prediction, devices);
    });
  }

  async verify(api: Api, onStep: (step: string) => void): Promise<Verification> {
    const { fault } = this.setup;
    const options = { tick: this.tick, fault: fault || undefined, reference: this.byHand, onStep };
    for (const handle of [this.verification, this.features]) handle?.delete();
    this.verification = this.features = undefined;
    const device = await this.devices.get(api);
    return withCore(async (_, own) => {
      const verification = own(await verify(this.scene, device, options));
      this.features = await verifyFeatures(this.scene, device, options);
      this.verification = verification.clone();
      return this.verification;
    });
  }

  paint(view: View, { channel, gain }: Look): Promise<Picture | undefined> {
    return withCore(async (core) => {
      if (view === 'causes' && this.verification && this.features)
        return this.features.paintCauses(this.verification);
      if (channel === 'color' && isFeatureView(view) && this.showsFeatures(core))
        return this.featureViews.paint(view, this.features);
      const predicted = present(this.prediction.image());
      if (view === 'mask') return this.prediction.paintMask();
      if (view === 'raster') return predicted.paint(channel, predicted);
      if (view === 'rays' || view === 'shadows' || view === 'webgpu' || view === 'webgl2') {
        return (await this.image(view)).paint(channel, predicted);
      }
      if (!this.setup.api) throw new Error('this browser offers no GPU to compare with');
      if (view !== 'difference') return this.verification?.paintCauses(view === 'ideal-causes');
      return predicted.paintDifference(await this.image(this.setup.api), channel, gain);
    });
  }

  delete(): void {
    for (const handle of [
      this.scene,
      this.prediction,
      this.verification,
      this.features,
      ...this.images.values(),
    ]) {
      handle?.delete();
    }
  }

  /** A planted fault of the geometry, or a reference set by hand, shows only in the other frame. */
  private showsFeatures(core: Core): boolean {
    const { fault } = this.setup;
    const asMeasured = Object.keys(this.byHand).length === 0;
    return (
      this.summary.features.length > 0 && asMeasured && (!fault || isFeatureFault(core, fault))
    );
  }

  private async image(view: Api | 'rays' | 'shadows'): Promise<Image> {
    // What is shown is the very frame that was judged.
    if (view === this.setup.api && this.verification) return present(this.verification.device());
    const image = this.images.get(view) ?? (await this.draw(view));
    this.images.set(view, image);
    return image;
  }

  private async draw(view: Api | 'rays' | 'shadows'): Promise<Image> {
    const { scene, tick, setup } = this;
    if (view === 'rays' || view === 'shadows') {
      return scene.trace(tick, setup.api ?? 'webgpu', view === 'shadows');
    }
    const { backend } = await this.devices.get(view);
    const fault = await withCore((core) =>
      geometryFaultOf(core, scene, setup.fault || undefined, tick),
    );
    const buffers = await backend.draw(planOf(scene, tick, view, fault));
    return withCore((core) => new core.Image(buffers));
  }
}
