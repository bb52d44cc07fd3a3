interface Watcher<State> {
  keys: readonly (keyof State)[];
  notify: (state: State) => void;
}

/** One object of state, and those who watch parts of it. */
export class Store<State extends object> {
  private readonly watchers = new Set<Watcher<State>>();

  constructor(private current: State) {}

  get state(): Readonly<State> {
    return this.current;
  }

  set(patch: Partial<State>): void {
    const before = this.current;
    const after = { ...before, ...patch };
    this.current = after;
    for (const { keys, notify } of [...this.watchers]) {
      try {
        if (keys.some((key) => !Object.is(before[key], after[key]))) notify(this.current);
      } catch (error) {
        // The other watchers must still hear of it, or an old verdict would stay on the screen.
        reportError(error);
      }
    }
  }

  /** Notifies now, and whenever one of `keys` changes, until the returned function is called. */
  watch(keys: readonly (keyof State)[], notify: (state: State) => void): () => void {
    const watcher = { keys, notify };
    this.watchers.add(watcher);
    notify(this.current);
    return () => this.watchers.delete(watcher);
  }
}
