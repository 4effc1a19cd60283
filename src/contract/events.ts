export interface Subscription {
  dispose(): void;
}

/** The shape of `vscode.Event`, for the layers that run without an editor. */
export type Event<Value> = (listener: (value: Value) => void) => Subscription;

export class Emitter<Value> {
  private readonly listeners = new Set<(value: Value) => void>();

  readonly event: Event<Value> = (listener) => {
    this.listeners.add(listener);
    return { dispose: () => void this.listeners.delete(listener) };
  };

  fire(value: Value): void {
    for (const listener of [...this.listeners]) listener(value);
  }
}
