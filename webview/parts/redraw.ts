import { useReducer } from 'preact/hooks';

/** Gives a function that draws the calling component again. */
export function useRedraw(): () => void {
  const [, dispatch] = useReducer<number, unknown>((count) => count + 1, 0);
  return dispatch as () => void;
}
