/** Input that cannot be used. The message says where and why, and is shown as it is. */
export class InputError extends Error {
  override name = 'InputError';
}

/** Also true of an error that lost its class on the way out of a worker. */
export function isInputError(error: unknown): error is Error {
  return error instanceof Error && error.name === 'InputError';
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** Runs `work`, and puts `place` in front of the message of an InputError from it. */
export async function inPlace<T>(place: string, work: () => T | Promise<T>): Promise<T> {
  try {
    return await work();
  } catch (error) {
    throw isInputError(error) ? new InputError(`${place}: ${error.message}`) : error;
  }
}
