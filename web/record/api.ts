// What the recorder's script offers as the global `rasterproof`.

import type { AdapterReport } from '../gpu/backend.ts';
import type { CallLog } from './context.ts';

/** What a driver sets as the global `rasterproofOptions`, before the recorder's script. */
export interface PageOptions {
  native?: boolean;
  seed?: number;
  clock?: number;
}

export interface FrameOptions {
  /**
   * A CSS selector of the canvas, or of an element around it. The default is the first canvas in
   * the document that has a WebGL or WebGPU context.
   */
  canvas?: string;
}

/** The further on in this list, the nearer a document came to having a frame. */
export const OBSTACLES = ['no-canvas', 'no-context', 'no-frame', 'lost', 'bad-selector'] as const;

/** Why there is no frame to record at present. */
export interface Obstacle {
  kind: (typeof OBSTACLES)[number];
  message: string;
}

/** Something that the browser refused the page. */
export interface Problem {
  name: 'shader-error' | 'api-error';
  message: string;
}

/** The visible canvases with a context, each by a number that lasts as long as its context. */
export interface Survey {
  contexts: number[];
  /** Why there is none. */
  absence?: string;
}

/** What a canvas shows at present. */
export interface Showing {
  frames: number;
  /** Why it shows none of them. */
  absence?: string;
  recording?: HeldRecording;
  /** Why the frame that it shows could not be recorded. */
  failure?: string;
}

/** A recording that waits in the page for a driver to read it. */
export interface HeldRecording {
  id: number;
  byteLength: number;
  api: CallLog['api'];
  adapter: AdapterReport;
}

export interface Recorder {
  /** The next whole frame as a .rprec file, or the last one if the page has stopped drawing. */
  frame(options?: FrameOptions): Promise<Uint8Array<ArrayBuffer>>;
  /** Has the browser download that file. */
  save(options?: FrameOptions & { name?: string }): Promise<void>;
  /** For rasterproof/record. Only text crosses to Node quickly, so a file is read in base64 parts. */
  driver: {
    obstacle(options: FrameOptions): Obstacle | null;
    hold(options: FrameOptions): Promise<HeldRecording>;
    /** Looks in and under an element, or else in the whole document. */
    survey(within?: Element): Survey;
    /** Gives the page a few animation frames, and holds a recording of what the canvas then shows. */
    holdShown(context: number): Promise<Showing>;
    /** False if a second goes by, and the canvas still shows the last of that many frames. */
    changes(context: number, frames: number): Promise<boolean>;
    /** Without a context, those of the document's WebGPU devices, which need no canvas. */
    problems(context?: number): Promise<Problem[]>;
    read(id: number, from: number, to: number): Promise<string>;
    release(id: number): void;
  };
}
