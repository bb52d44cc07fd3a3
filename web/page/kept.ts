// What the page keeps in the browser's IndexedDB, so that a reload or a closed tab loses nothing.

import {
  clear,
  createStore,
  delMany,
  entries,
  get,
  keys,
  promisifyRequest,
  type UseStore,
} from 'idb-keyval';

/** Later ids sort after earlier ones. */
export function newId(): string {
  const [random = 0] = crypto.getRandomValues(new Uint32Array(1));
  return `${Date.now().toString(36)}-${random.toString(36)}`;
}

/** Values of one kind, by id. A Blob is stored whole, whatever its size. A refusal always rejects. */
export class Shelf<Value> {
  private readonly store: UseStore;

  constructor(name: string) {
    this.store = createStore(`rasterproof-${name}`, name);
  }

  async get(id: string): Promise<Value | undefined> {
    return get(id, this.store);
  }

  async all(): Promise<[string, Value][]> {
    return entries(this.store);
  }

  async put(id: string, value: Value): Promise<void> {
    return this.store('readwrite', (store) => {
      store.put(value, id);
      // Left to commit by itself, the write would be dropped if the page closed just now.
      store.transaction.commit();
      return promisifyRequest(store.transaction);
    });
  }

  /** Of ids from `newId`, drops all but the latest and the spared. */
  async trim(most: number, spared: (string | undefined)[]): Promise<void> {
    const old = (await keys<string>(this.store)).slice(0, -most);
    await delMany(
      old.filter((id) => !spared.includes(id)),
      this.store,
    );
  }

  async delete(id: string): Promise<void> {
    return delMany([id], this.store);
  }

  async clear(): Promise<void> {
    return clear(this.store);
  }
}

const mapToJson = (_key: string, value: unknown): unknown =>
  value instanceof Map ? { entriesOfMap: [...value] } : value;
const mapFromJson = (
  _key: string,
  value: { entriesOfMap?: [unknown, unknown][] } | null,
): unknown => (value?.entriesOfMap ? new Map(value.entriesOfMap) : value);

/**
 * One value that outlives a reload of this tab. Unlike a shelf, it is written at once, so it serves
 * as the page is left. A value that the browser refuses, as when it is too large, is dropped.
 */
export class TabNote<Value> {
  private readonly key: string;
  private held: Value | undefined;

  constructor(name: string) {
    this.key = `rasterproof-${name}`;
    unlessRefused(() => {
      this.held = JSON.parse(sessionStorage.getItem(this.key) ?? 'null', mapFromJson) ?? undefined;
    });
  }

  get value(): Value | undefined {
    return this.held;
  }

  set value(value: Value | undefined) {
    this.held = value;
    unlessRefused(() => {
      sessionStorage.removeItem(this.key);
      if (value !== undefined) sessionStorage.setItem(this.key, JSON.stringify(value, mapToJson));
    });
  }
}

function unlessRefused(work: () => void): void {
  try {
    work();
  } catch {
    // The shelves and the history have the same, unless the page was left at a bad moment.
  }
}

/** Each set of files that were opened together, by their paths. */
export const keptFiles = new Shelf<ReadonlyMap<string, Blob>>('files');

/** A picked file can no longer be read once it has been saved again on disk. A copy of it can. */
export async function copyOf(file: Blob): Promise<Blob> {
  return new Blob([await file.arrayBuffer()]);
}
