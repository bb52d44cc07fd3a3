import { withCore } from '../core/core.ts';
import { InputError } from '../core/errors.ts';
import type { Buffers, Picture, Size } from '../core/types.ts';
import { featureFrameOf } from '../pipeline/features.ts';
import { json, npy, png } from '../report/files.ts';
import { opaqueSubjectOf, REPORT_FORMAT_VERSION, type RenderReport } from '../report/types.ts';
import { counted } from '../report/words.ts';
import { OutFolder, print, progress } from './output.ts';
import { isRecording, renderRecording } from './recordings.ts';
import { withScene } from './scenes.ts';

export const VIEWS = ['raster', 'ray', 'shadow'] as const;

export interface RenderOptions {
  view: (typeof VIEWS)[number];
  size?: Size;
  tick?: number;
  out: string;
}

export function renderCommand(
  name: string,
  { view, size, tick: asked, out }: RenderOptions,
): Promise<void> {
  if (isRecording(name)) {
    if (size || asked !== undefined || view !== 'raster')
      throw new InputError('--size, --tick and --view do not apply to a recording');
    return renderRecording(name, out);
  }
  return withScene(name, size, (loaded) =>
    withCore(async (_, own) => {
      const { scene, summary } = loaded;
      const folder = new OutFolder(out, ['render.json']);
      folder.mustNotBeInput('color.npy', 'position.npy', 'image.png');
      const tick = asked ?? summary.ticks[0] ?? 0;
      const image = own(
        view === 'raster'
          ? scene.rasterize(tick, '{"api":"webgpu"}')
          : scene.trace(tick, 'webgpu', view === 'shadow'),
      );
      const buffers: Buffers = image.buffers();
      folder.write('color.npy', npy(buffers, buffers.color));
      folder.write('position.npy', npy(buffers, buffers.position));
      const withFeatures = view === 'raster' && summary.features.length > 0;
      const picture: Picture = withFeatures
        ? own(await featureFrameOf(scene, tick)).predicted()
        : image.paint('color', image);
      folder.write('image.png', png(picture));
      const leftOut = withFeatures ? 'color.npy and position.npy show' : `The ${view} view shows`;
      const subject = opaqueSubjectOf(loaded.name, summary, tick, leftOut);
      folder.write(
        'render.json',
        json({
          formatVersion: REPORT_FORMAT_VERSION,
          ...subject,
          view,
          origin: summary.origin,
        } satisfies RenderReport),
      );

      for (const note of subject.notes) progress(`note: ${note}`);
      print(
        `${name}: ${counted(summary.triangles, 'triangle')}, ${view} view, tick ${tick}, ${summary.width}x${summary.height}, written to ${out}`,
      );
      if (summary.origin.some(Boolean))
        print(`Positions are relative to the origin ${summary.origin.join(', ')}.`);
    }),
  );
}
