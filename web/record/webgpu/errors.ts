// The errors that a device raised for the page's own calls. The recorder's stay in its own scopes.

import type { Problem } from '../api.ts';
import { Problems, quotedLine } from '../problems.ts';
import { afterDelay } from '../timers.ts';
import { beneath, errorOf } from './hooks.ts';

/** An error has no code, so only its words tell that it is about an object that failed earlier. */
const OF_INVALID_OBJECT = /(\[Invalid [^\n]*\]|label) is invalid/;
const OF_SHADER_MODULE = /CreateShaderModule|shader module creation|parsing error/i;

/** One that the page has pushed, and the first error that the recorder has taken out of it. */
interface OpenScope {
  filter: GPUErrorFilter;
  taken: Promise<GPUError | null>;
}

export class DeviceErrors {
  private readonly scopes: OpenScope[] = [];
  private readonly causes = new Problems();
  private readonly ofModules = new Problems();
  private readonly consequences = new Problems();
  private readonly compiling = new Set<Promise<void>>();

  add(message: string): void {
    if (OF_INVALID_OBJECT.test(message)) this.consequences.add('api-error', message);
    else if (OF_SHADER_MODULE.test(message)) this.ofModules.add('api-error', message);
    else this.causes.add('api-error', message);
  }

  pushed(filter: GPUErrorFilter): void {
    this.scopes.push({ filter, taken: Promise.resolve(null) });
  }

  /** Gives what the page would have got, had the recorder never looked into the scope. */
  popped(answer: Promise<GPUError | null>): Promise<GPUError | null> {
    return this.firstOf(this.scopes.pop()?.taken, answer);
  }

  private async firstOf(
    ...answers: [Promise<GPUError | null> | undefined, Promise<GPUError | null>]
  ): Promise<GPUError | null> {
    const [earlier, error] = await Promise.all(answers);
    if (error) this.add(error.message);
    return earlier ?? error;
  }

  /** A page may never pop a scope, so each is popped here and pushed again. */
  private lookIntoScopes(device: GPUDevice): Promise<unknown>[] {
    for (const scope of this.scopes.toReversed())
      scope.taken = this.firstOf(
        scope.taken,
        beneath(device)
          .popErrorScope()
          .catch(() => null),
      );
    for (const { filter } of this.scopes) beneath(device).pushErrorScope(filter);
    return this.scopes.map(({ taken }) => taken);
  }

  /** Work that the frame lacks. */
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
    await Promise.all([
      ...this.compiling,
      ...this.lookIntoScopes(device),
      errorOf(device, () => {}),
    ]);
    await new Promise((resolve) => afterDelay(resolve));
    const causes = [
      ...this.causes.list(),
      ...(this.causes.has('shader-error') ? [] : this.ofModules.list()),
    ];
    return causes.length > 0 ? causes : this.consequences.list();
  }
}
