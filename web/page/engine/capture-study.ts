import { type Prediction, present, type Verification, withCore } from '../../core/core.ts';
import type { Picture, Size } from '../../core/types.ts';
import { decodeCapture } from '../../lib/capture-file.ts';
import { judgeCapture, resultOf, runOf } from '../../pipeline/check.ts';
import type { JudgedRun } from '../../report/types.ts';
import type { Look, View } from './protocol.ts';

/** The images of a frame from another renderer, which is judged when it is opened. */
export class CaptureStudy {
  private constructor(
    readonly run: JudgedRun,
    readonly verification: Verification,
    readonly prediction: Prediction,
    readonly summary: Size,
  ) {}

  static open(name: string, bytes: Uint8Array): Promise<CaptureStudy> {
    const capture = decodeCapture(bytes);
    return withCore((core, own) => {
      const check = own(judgeCapture(core, capture));
      const verification = present(check.verification());
      const run = runOf(name, capture, resultOf(capture, check, verification));
      return new CaptureStudy(run, verification, present(verification.prediction()), {
        width: run.width,
        height: run.height,
      });
    });
  }

  paint(view: View, { channel, gain }: Look): Promise<Picture> {
    return withCore(() => {
      const predicted = present(this.verification.predicted());
      const device = present(this.verification.device());
      if (view === 'causes') return this.verification.paintCauses(false);
      if (view === 'raster') return predicted.paint(channel, predicted);
      if (view !== 'difference' && view !== this.run.api)
        throw new Error('A capture does not have this view.');
      if (!this.verification.judges(channel))
        throw new Error('This channel was not judged in the capture.');
      return view === 'difference'
        ? predicted.paintDifference(device, channel, gain)
        : device.paint(channel, predicted);
    });
  }

  delete(): void {
    this.prediction.delete();
    this.verification.delete();
  }
}
