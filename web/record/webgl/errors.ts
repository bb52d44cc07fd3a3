// A context's errors: those that getError still owes the page, and those that count against it.

import type { Problem } from '../api.ts';
import { Problems, quotedLine } from '../problems.ts';
import { type Device, GL } from './gl.ts';

const ERROR_NAMES = [
  'INVALID_ENUM',
  'INVALID_VALUE',
  'INVALID_OPERATION',
  'INVALID_FRAMEBUFFER_OPERATION',
  'OUT_OF_MEMORY',
] as const;
const MAX_CALLS_FOR_ONE_ERROR = 8;

export class Errors {
  private readonly counted = new Problems();
  /** By error code, the messages that count unless the page turns out to have been probing. */
  private readonly owed = new Map<number, Set<string>>();
  private isExcusing = false;

  constructor(private readonly device: Device) {}

  get hasFailedShader(): boolean {
    return this.counted.has('shader-error');
  }

  /**
   * Takes the context's errors, and says whether it had any. `call` is the one that raised them.
   * One that `losesData` of the page's is no probe.
   */
  keep(call?: string, losesData = false): boolean {
    const codes = this.device.takeErrors();
    for (const code of codes) {
      const messages = this.owed.get(code) ?? new Set();
      this.owed.set(code, messages);
      const name = ERROR_NAMES.find((each) => GL[each] === code);
      if (!name || this.isExcusing || messages.size >= MAX_CALLS_FOR_ONE_ERROR) continue;
      const message = `${call ?? 'a WebGL call'} raised ${name}`;
      if (losesData) this.counted.add('api-error', message);
      else messages.add(message);
    }
    return codes.length > 0;
  }

  /** The page's getError. Before it draws, a page may try calls to see which of them work. */
  take(isProbing: boolean): number {
    this.keep();
    const [[code, messages] = [GL.NO_ERROR, []]] = this.owed;
    this.owed.delete(code);
    if (!isProbing) for (const message of messages) this.counted.add('api-error', message);
    return code;
  }

  /** For a call that cannot work because a shader failed, which is counted already. */
  excusing<Result>(work: () => Result): Result {
    this.keep();
    this.isExcusing = true;
    try {
      return work();
    } finally {
      this.keep();
      this.isExcusing = false;
    }
  }

  compiled(shader: WebGLShader, type: number, source: string): void {
    const { gl } = this.device;
    if (gl.getShaderParameter(shader, GL.COMPILE_STATUS) !== false) return;
    const log = (gl.getShaderInfoLog(shader) ?? '').replaceAll('\0', '').trim();
    const stage = type === GL.VERTEX_SHADER ? 'vertex' : 'fragment';
    // After a #line directive, the log's numbers are not those of the text.
    const line = /^\s*#\s*line\b/m.test(source) ? 0 : Number(/ERROR: \d+:(\d+)/.exec(log)?.[1]);
    this.counted.add(
      'shader-error',
      `a ${stage} shader does not compile:${quotedLine(source, line)}\n${log}`,
    );
  }

  failedToLink(program: WebGLProgram): void {
    const { gl } = this.device;
    const hasFailed = (shader: WebGLShader): boolean =>
      gl.getShaderParameter(shader, GL.COMPILE_STATUS) === false;
    if (gl.isContextLost()) return;
    if (this.hasFailedShader && gl.getAttachedShaders(program)?.some(hasFailed)) return;
    this.counted.add('shader-error', `a program does not link:\n${gl.getProgramInfoLog(program)}`);
  }

  list(): Problem[] {
    this.keep();
    const all = new Problems();
    for (const { name, message } of this.counted.list()) all.add(name, message);
    for (const messages of this.owed.values())
      for (const message of messages) all.add('api-error', message);
    return all.list();
  }
}
