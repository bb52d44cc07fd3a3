import { type FeatureFrame, type Scene, withCore } from '../../core/core.ts';
import type { Api, Picture } from '../../core/types.ts';
import type { Devices } from '../../pipeline/devices.ts';
import { drawFeatures, featureFrameOf } from '../../pipeline/features.ts';
import type { Setup, View } from './protocol.ts';

const FEATURE_VIEWS = ['raster', 'webgpu', 'webgl2', 'difference'] as const;
type FeatureView = (typeof FEATURE_VIEWS)[number];

export function isFeatureView(view: View): view is FeatureView {
  return FEATURE_VIEWS.some((known) => known === view);
}

/** The colour pictures of a scene with its textures, blending, multisampling, lines and points. */
export class FeatureViews {
  private readonly pictures = new Map<Api | 'raster', Picture>();

  constructor(
    private readonly scene: Scene,
    private readonly tick: number,
    private readonly setup: Setup,
    private readonly devices: Devices,
  ) {}

  /** With a `judged` frame, what is shown is that very frame. */
  async paint(view: FeatureView, judged: FeatureFrame | undefined): Promise<Picture> {
    const { api } = this.setup;
    if (view === 'difference') {
      if (!api) throw new Error('this browser offers no GPU to compare with');
      const [predicted, drawn] = [
        await this.paint('raster', judged),
        await this.paint(api, judged),
      ];
      return withCore((core) => core.paintLevelDifference(predicted, drawn));
    }
    if (judged && view === 'raster') return withCore(() => judged.predicted());
    if (judged && view === api) return withCore(() => judged.device());
    const picture = this.pictures.get(view) ?? (await this.draw(view));
    this.pictures.set(view, picture);
    return picture;
  }

  private draw(view: Api | 'raster'): Promise<Picture> {
    return withCore(async (_, own) => {
      const api = view === 'raster' ? this.setup.api : view;
      const device = api && (await this.devices.get(api));
      const frame = own(await featureFrameOf(this.scene, this.tick, device));
      if (view === 'raster' || !device) return frame.predicted();
      return frame.pictureOf(await drawFeatures(frame, device, this.setup.fault));
    });
  }
}
