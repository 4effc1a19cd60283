import markdownIt from 'markdown-it';
import { fenced } from '../../review/escape';

const parser = markdownIt({ html: true });
const ACTIVE = ['html_block', 'html_inline', 'image'];

/** It shows no HTML, loads no image, and leaves no block open that would swallow what follows. */
function isHarmless(markdown: string): boolean {
  const blocks = parser.parse(`${markdown}\n\n# next`, {});
  const tokens = blocks.flatMap((token) => [token, ...(token.children ?? [])]);
  return blocks.at(-1)?.type === 'heading_close' && !tokens.some(({ type }) => ACTIVE.includes(type));
}

/** A model's or a user's Markdown, fit to stand in a document. Its code stays byte for byte. */
export function embedded(markdown: string): string {
  const code = markdownIt()
    .parse(markdown, {})
    .flatMap(({ type, map }) => (map && (type === 'fence' || type === 'code_block') ? [map] : []));
  const escaped = markdown
    .split(/\r\n?|\n/)
    .map((line, index) =>
      code.some(([from, to]) => from <= index && index < to)
        ? line
        : line.replace(/`[^`]*`|\\.|<|(?<=!)\[/g, (found) => (found.length > 1 ? found : `\\${found}`)),
    )
    .join('\n');
  return isHarmless(escaped) ? escaped : fenced(markdown);
}
