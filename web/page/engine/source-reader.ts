import { InputError } from '../../core/errors.ts';
import { BUILT_IN_SCENES } from '../../scene/built-in.ts';
import { checkFileSize, extensionOf, type ReadFile } from '../../scene/files.ts';
import { MODEL_EXTENSIONS } from '../../scene/open.ts';
import { pathAmong, sameName } from '../side-files.ts';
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
  private justMissed: string | undefined;

  constructor(private readonly source: Source) {
    const builtIn = source.files ? undefined : BUILT_IN_SCENES.get(source.entry);
    this.entry = builtIn?.entry ?? source.entry;
  }

  readonly read: ReadFile = (wanted) => {
    const { entry, files } = this.source;
    const bytes = files ? this.readOwn(wanted) : BUILT_IN_SCENES.get(entry)?.files.get(wanted);
    // A reader that misses a file may look for it once more, in another folder.
    if (!bytes) this.missing.add(wanted);
    else if (this.justMissed && sameName(this.justMissed, wanted))
      this.missing.delete(this.justMissed);
    this.justMissed = bytes ? undefined : wanted;
    return bytes;
  };

  /** An edit may have stopped naming them. One that is still named is asked for again. */
  forgetMissingModels(): void {
    for (const path of this.missing)
      if (MODEL_EXTENSIONS.includes(extensionOf(path))) this.missing.delete(path);
  }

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
