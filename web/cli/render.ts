import { withCore } from '../core/core.ts';
import { InputError } from '../core/errors.ts';
import type { Buffers, Size } from '../core/types.ts';
import { json, npy, png } from '../report/files.ts';
import { REPORT_FORMAT_VERSION, type RenderReport, subjectOf } from '../report/types.ts';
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
    withCore((_, own) => {
      const { scene, summary } = loaded;
      const folder = new OutFolder(out);
      folder.mustNotBeInput('color.npy', 'position.npy', 'image.png', 'render.json');
      const tick = asked ?? summary.ticks[0] ?? 0;
      const image = own(
        view === 'raster'
          ? scene.rasterize(tick, '{"api":"webgpu"}')
          : scene.trace(tick, 'webgpu', view === 'shadow'),
      );
      const buffers: Buffers = image.buffers();
      folder.write('color.npy', npy(buffers, buffers.color));
      folder.write('position.npy', npy(buffers, buffers.position));
      folder.write('image.png', png(image.paint('color', image)));
      folder.write(
        'render.json',
        json({
          formatVersion: REPORT_FORMAT_VERSION,
          ...subjectOf(loaded.name, loaded.summary, tick),
          view,
          origin: summary.origin,
        } satisfies RenderReport),
      );

      for (const note of summary.notes) progress(`note: ${note}`);
      print(
        `${name}: ${counted(summary.triangles, 'triangle')}, ${view} view, tick ${tick}, ${summary.width}x${summary.height}, written to ${out}`,
      );
      if (summary.origin.some(Boolean))
        print(`Positions are relative to the origin ${summary.origin.join(', ')}.`);
    }),
  );
}
