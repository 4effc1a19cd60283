import { spelledOut } from '../../contract/wording';
import type { Colours } from '../terminal/text';

export function diffText(patch: string, colours: Colours): string {
  const paints = new Map([
    ['@', colours.cyan],
    ['+', colours.green],
    ['-', colours.red],
  ]);
  let inHunk = false;
  const paint = (line: string): string => {
    if (line.startsWith('diff --git ')) inHunk = false;
    if (line.startsWith('@@')) inHunk = true;
    if (!inHunk) return colours.bold(line);
    return paints.get(line.charAt(0))?.(line) ?? line;
  };
  return spelledOut(patch.replaceAll('\r\n', '\n')).trimEnd().split('\n').map(paint).join('\n');
}
