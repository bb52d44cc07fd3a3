// Opens the bytes of a .rprec file, in Node.

import { gunzipSync } from 'node:zlib';
import type { Core, RecordingFile } from '../core/core.ts';
import { InputError, messageOf } from '../core/errors.ts';
import { count } from '../report/words.ts';

const isGzip = (bytes: Uint8Array): boolean => bytes[0] === 0x1f && bytes[1] === 0x8b;

function unpack(bytes: Uint8Array, maxBytes: number): Uint8Array {
  if (bytes.length === 0) throw new InputError('the file is empty');
  if (!isGzip(bytes)) throw new InputError('not a rasterproof recording');
  try {
    return gunzipSync(bytes, { maxOutputLength: maxBytes, chunkSize: 1 << 20 });
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    if (code === 'ERR_BUFFER_TOO_LARGE')
      throw new InputError(`the recording unpacks to more than ${count(maxBytes)} bytes`);
    if (code === 'Z_BUF_ERROR') throw new InputError('the recording is truncated');
    throw new InputError(`the recording is corrupt: ${messageOf(error)}`);
  }
}

export function openRecording(core: Core, bytes: Uint8Array): RecordingFile {
  return new core.RecordingFile(unpack(bytes, core.maxRecordingBytes()));
}
