import { useRedraw } from './parts/redraw';

export const editor = acquireVsCodeApi<Record<string, unknown>>();

/** The editor destroys a hidden view, so whatever the user typed or chose is kept here. */
const memory = new Map(Object.entries(editor.getState() ?? {}));

export function recall<Value>(key: string, initial: Value): Value {
  return (memory.get(key) as Value | undefined) ?? initial;
}

export function remember(key: string, value: unknown): void {
  if (value === undefined) memory.delete(key);
  else memory.set(key, value);
  editor.setState(Object.fromEntries(memory));
}

/** Setting `undefined` forgets the value. */
export function useRemembered<Value>(
  key: string,
  initial: Value,
): [Value, (value: Value | undefined) => void] {
  const redraw = useRedraw();
  const set = (value: Value | undefined): void => {
    remember(key, value);
    redraw();
  };
  return [recall(key, initial), set];
}
