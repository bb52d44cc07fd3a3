/** One object of state, and those who watch parts of it. */
export class Store<State extends object> {
  private readonly watchers: { keys: readonly (keyof State)[]; notify: (state: State) => void }[] =
    [];

  constructor(private current: State) {}

  get state(): Readonly<State> {
    return this.current;
  }

  set(patch: Partial<State>): void {
    const before = this.current;
    const after = { ...before, ...patch };
    this.current = after;
    for (const { keys, notify } of this.watchers) {
      if (keys.some((key) => !Object.is(before[key], after[key]))) notify(this.current);
    }
  }

  /** Notifies now, and whenever one of `keys` changes. */
  watch(keys: readonly (keyof State)[], notify: (state: State) => void): void {
    this.watchers.push({ keys, notify });
    notify(this.current);
  }
}
