import type { JudgedCapture, PixelReport, PixelValue } from './types.ts';
import { figure } from './words.ts';

/** Says where a failure is worst, and what was drawn there in place of what. */
export function worstPixelSentence({
  pixels: [worst],
  objects,
}: Pick<JudgedCapture, 'objects'> & { pixels: PixelReport[] }): string | undefined {
  const objectOf = (id: NonNullable<PixelValue['id']>): string => {
    const name = objects?.[Number(id)];
    if (name) return `"${name}" (id ${id})`;
    return id === 0 ? 'the background' : `object ${id}`;
  };
  const shown = ({ id, color, depth }: PixelValue): string =>
    [
      id !== undefined && objectOf(id),
      color && `colour (${color.map((value) => figure(value, 7)).join(', ')})`,
      depth !== undefined && `depth ${figure(depth, 8)}`,
    ]
      .filter(Boolean)
      .join(', ');
  return (
    worst &&
    `Worst pixel ${worst.x},${worst.y} from the top left: the GPU drew ${shown(worst.device)}; expected ${shown(worst.predicted)}.`
  );
}
