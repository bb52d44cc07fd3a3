// What the recorder of each API offers to the part that picks a frame and writes the file.

/** JSON, except that it may hold bytes, and numbers that are not finite. */
export type Argument =
  | null
  | boolean
  | number
  | string
  | Uint8Array
  | Argument[]
  | { [key: string]: Argument | undefined };

export type Call = [name: string, ...args: Argument[]];

export interface CallLog {
  api: 'webgl' | 'webgl2' | 'webgpu';
  header: Record<string, Argument>;
  calls: Call[];
}

export type AnyCanvas = HTMLCanvasElement | OffscreenCanvas;

export interface RecordedContext {
  readonly api: CallLog['api'];
  readonly canvas: AnyCanvas;
  /** Why the context or its device was lost, if it was. */
  lost(): string | undefined;
  /** How many frames have drawn to the canvas and ended. */
  frames(): number;
  /** Why the canvas no longer shows its last frame, if it does not. */
  cleared(): string | undefined;
  /** Since the context, or its device, was made. */
  problems(): Promise<import('./api.ts').Problem[]>;
  /** The real adapter, whatever the page was told. */
  adapter(): Promise<import('../gpu/backend.ts').AdapterReport>;
  /**
   * The last whole frame, with all that it depends on and what the device drew. The frame is chosen
   * before this returns, so the page may go on drawing.
   */
  lastFrame(): Promise<CallLog>;
}

export interface RecorderOptions {
  /** Shows the page the device's own capabilities, in place of the fixed set. */
  native: boolean;
  /** Called when a canvas gets its context. */
  onContext(context: RecordedContext): void;
}
