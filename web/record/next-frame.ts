// Waits for a context's next whole frame.

import { withoutAnimation } from './animation.ts';
import { obstacleOf } from './canvases.ts';
import type { CallLog, RecordedContext } from './context.ts';
import { afterDelay, beforePaint, now } from './timers.ts';

// A page that has let this much time and this many chances to draw go by has stopped. On a busy
// machine the time alone could pass between two frames.
const QUIET_MS = 1000;
const QUIET_TURNS = 10;
// A hidden document gets no animation frames.
const LONGEST_TURN_MS = 100;
const LONGEST_PAINT_MS = 1000;

/** Ends in a task of its own, after the callbacks of the next animation frame. */
function nextTurn(longestMs = LONGEST_TURN_MS): Promise<void> {
  return new Promise((resolve) => {
    beforePaint(() => afterDelay(resolve));
    afterDelay(resolve, longestMs);
  });
}

/** As a turn, but a busy page is waited for: it may have asked for that frame to draw a change. */
export function nextPaint(): Promise<void> {
  return nextTurn(document.hidden ? LONGEST_TURN_MS : LONGEST_PAINT_MS);
}

/** Returns when the context has ended more than `frames` frames, is lost, or has gone quiet. */
export async function waitForFrames(context: RecordedContext, frames: number): Promise<void> {
  const start = now();
  for (let turn = 0; turn < QUIET_TURNS || now() - start < QUIET_MS; turn++) {
    if (context.frames() > frames || context.lost() !== undefined) return;
    await nextTurn();
  }
}

export function lastFrame(context: RecordedContext): Promise<CallLog> {
  const obstacle = obstacleOf(context);
  if (obstacle) throw new Error(obstacle.message);
  return context.lastFrame();
}

/** The last frame, while the page's animation is held back. */
export async function heldFrame(context: RecordedContext): Promise<CallLog> {
  const log = await withoutAnimation(() => lastFrame(context));
  // What is read from a lost context is zeros, and not what the device drew.
  const obstacle = obstacleOf(context);
  if (obstacle) throw new Error(obstacle.message);
  return log;
}

export async function nextFrame(context: RecordedContext): Promise<CallLog> {
  // A frame that was begun before this call may show an older state, so it is left to end.
  await new Promise((resolve) => afterDelay(resolve));
  await waitForFrames(context, context.frames());
  return heldFrame(context);
}
