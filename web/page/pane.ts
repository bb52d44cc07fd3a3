// Paints one pane: its picture, and what is drawn over it.

import { fresh, type State } from './state.ts';
import { OVERLAY_SCALE, type Placement, type Point } from './viewport.ts';

type Context = CanvasRenderingContext2D;

/** Light on dark, so that it shows on any picture. */
function strokeTwice(context: Context, path: Path2D, color: string, width: number): void {
  context.strokeStyle = 'rgb(0 0 0 / 0.6)';
  context.lineWidth = width + 2;
  context.stroke(path);
  context.strokeStyle = color;
  context.lineWidth = width;
  context.stroke(path);
}

function paintPicture(context: Context, picture: ImageBitmap, placement: Placement): void {
  const [left, top, right, bottom] = placement.visibleBox();
  const [width, height] = [right - left + 1, bottom - top + 1];
  const { scale } = placement;
  context.imageSmoothingEnabled = scale * devicePixelRatio < 1;
  context.drawImage(
    picture,
    left,
    top,
    width,
    height,
    ...placement.toPane([left, top]),
    width * scale,
    height * scale,
  );
}

function paintOverlay(
  context: Context,
  placement: Placement,
  edges: Float32Array | undefined,
): void {
  const [left, top, right, bottom] = placement.visibleBox();
  const { scale } = placement;
  for (const [color, side] of [
    ['rgb(0 0 0 / 0.55)', 4],
    ['rgb(255 255 255 / 0.85)', 2],
  ] as const) {
    context.fillStyle = color;
    context.beginPath();
    for (let row = top; row <= bottom; row++) {
      for (let column = left; column <= right; column++) {
        const [x, y] = placement.toPane([column, row]);
        context.rect(x + (scale - side) / 2, y + (scale - side) / 2, side, side);
      }
    }
    context.fill();
  }

  const path = new Path2D();
  for (let at = 0; edges && at < edges.length; at += 2) {
    const point = placement.toPane([edges[at] ?? 0, edges[at + 1] ?? 0]);
    if (at % 4 === 0) path.moveTo(...point);
    else path.lineTo(...point);
  }
  strokeTwice(context, path, '#56e0ff', 1);
}

function paintMarker(context: Context, placement: Placement, [column, row]: Point): void {
  const side = Math.max(9, placement.scale);
  const [x, y] = placement.toPane([column + 0.5, row + 0.5]);
  const path = new Path2D();
  path.rect(x - side / 2, y - side / 2, side, side);
  strokeTwice(context, path, '#f0e442', 2);
}

/** A second picture is shown to the right of the wipe. */
export function paintPane(
  canvas: HTMLCanvasElement,
  pictures: (ImageBitmap | undefined)[],
  placement: Placement | undefined,
  state: State,
): void {
  if (!placement || !pictures.some(Boolean)) {
    canvas.getContext('2d', { willReadFrequently: true })?.reset();
    return;
  }
  const { width, height } = placement.pane;
  const [wide, high] = [
    Math.round(width * devicePixelRatio),
    Math.round(height * devicePixelRatio),
  ];
  if (canvas.width !== wide || canvas.height !== high)
    Object.assign(canvas, { width: wide, height: high });
  // This keeps the canvas off the GPU that is being tested.
  const context = canvas.getContext('2d', { willReadFrequently: true });
  if (!context) return;
  context.reset();
  context.scale(devicePixelRatio, devicePixelRatio);

  const split = pictures.length > 1 ? state.wipe * width : width;
  pictures.forEach((picture, index) => {
    if (!picture) return;
    context.save();
    context.beginPath();
    context.rect(index * split, 0, index === 0 ? split : width, height);
    context.clip();
    paintPicture(context, picture, placement);
    context.restore();
  });

  if (placement.scale >= OVERLAY_SCALE) paintOverlay(context, placement, fresh(state, state.edges));
  if (state.pixel) paintMarker(context, placement, state.pixel);
  if (pictures.length > 1) {
    strokeTwice(
      context,
      new Path2D(`M${split} 0V${height}M${split - 5} ${height / 2 - 12}h10v24h-10z`),
      '#fff',
      2,
    );
  }
}
