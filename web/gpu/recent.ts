/** Keeps the values that were asked for most recently, and releases the others. */
export class Recent<Value> {
  private readonly values = new Map<string, Value>();

  constructor(
    private readonly capacity: number,
    private readonly release: (value: Value) => void = () => {},
  ) {}

  get(key: string, make: () => Value): Value {
    const value = this.values.get(key) ?? make();
    this.values.delete(key);
    this.values.set(key, value);
    for (const [oldKey, old] of this.values) {
      if (this.values.size <= this.capacity) break;
      this.values.delete(oldKey);
      this.release(old);
    }
    return value;
  }

  clear(): void {
    for (const value of this.values.values()) this.release(value);
    this.values.clear();
  }
}
