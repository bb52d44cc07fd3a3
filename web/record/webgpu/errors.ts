// The errors that a device raised for the page's own calls. The recorder's stay in its own scopes.

import type { Problem } from '../api.ts';
import { Problems, quotedLine } from '../problems.ts';
import { afterDelay } from '../timers.ts';
import { errorOf } from './hooks.ts';

/** An error has no code, so only its words tell that it is about an object that failed earlier. */
const OF_INVALID_OBJECT = /(\[Invalid [^\n]*\]|label) is invalid/;
const OF_SHADER_MODULE = /CreateShaderModule|shader module creation|parsing error/i;

export class DeviceErrors {
  private readonly causes = new Problems();
  private readonly ofModules = new Problems();
  private readonly consequences = new Problems();
  private readonly compiling = new Set<Promise<void>>();

  add(message: string): void {
    if (OF_INVALID_OBJECT.test(message)) this.consequences.add('api-error', message);
    else if (OF_SHADER_MODULE.test(message)) this.ofModules.add('api-error', message);
    else this.causes.add('api-error', message);
  }

  /** Work that the frame lacks. The error for it may lie in a scope that the page never pops. */
  leftOut(reason: string): void {
    this.consequences.add('api-error', `work had no effect: ${reason}`);
  }

  compiled(module: GPUShaderModule, code: string): void {
    const note = ({ messages }: GPUCompilationInfo): void => {
      const which = module.label ? `the shader "${module.label}"` : 'a shader';
      for (const { type, lineNum, message } of messages) {
        const text = `${which} does not compile:${quotedLine(code, lineNum)}\n${message.trim()}`;
        if (type === 'error') this.causes.add('shader-error', text);
      }
    };
    const noted: Promise<void> = module
      .getCompilationInfo()
      .then(note, () => {}) // the device was lost
      .then(() => void this.compiling.delete(noted));
    this.compiling.add(noted);
  }

  /** Errors come late, so it first waits for the device to answer all calls made so far. */
  async list(device: GPUDevice): Promise<Problem[]> {
    await Promise.all([...this.compiling, errorOf(device, () => {})]);
    await new Promise((resolve) => afterDelay(resolve));
    const causes = [
      ...this.causes.list(),
      ...(this.causes.has('shader-error') ? [] : this.ofModules.list()),
    ];
    return causes.length > 0 ? causes : this.consequences.list();
  }
}
