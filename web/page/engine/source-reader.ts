import { InputError } from '../../core/errors.ts';
import { BUILT_IN_SCENES } from '../../scene/built-in.ts';
import { checkFileSize, type ReadFile } from '../../scene/files.ts';
import { pathAmong } from '../side-files.ts';
import type { FilesAsked, Source } from './protocol.ts';

declare class FileReaderSync {
  readAsArrayBuffer(blob: Blob): ArrayBuffer;
}

/** Reads a source's files, and notes which were asked for. */
export class SourceReader {
  /** The path of the scene's own file. */
  readonly entry: string;
  private readonly used = new Set<string>();
  private readonly missing = new Set<string>();

  constructor(private readonly source: Source) {
    const builtIn = source.files ? undefined : BUILT_IN_SCENES.get(source.entry);
    this.entry = builtIn?.entry ?? source.entry;
  }

  readonly read: ReadFile = (wanted) => {
    const { entry, files } = this.source;
    const bytes = files ? this.readOwn(wanted) : BUILT_IN_SCENES.get(entry)?.files.get(wanted);
    if (!bytes) this.missing.add(wanted);
    return bytes;
  };

  get asked(): FilesAsked {
    return { used: [...this.used], missing: [...this.missing] };
  }

  private readOwn(wanted: string): ReturnType<ReadFile> {
    const { files } = this.source;
    const path = files && pathAmong(files, wanted);
    const blob = path && files.get(path);
    if (!path || !blob) return undefined;
    checkFileSize(path, blob.size);
    this.used.add(path);
    try {
      return new Uint8Array(new FileReaderSync().readAsArrayBuffer(blob));
    } catch {
      throw new InputError(`${path} can no longer be read: open it again`);
    }
  }
}
