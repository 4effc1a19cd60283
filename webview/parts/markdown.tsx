import markdownIt from 'markdown-it';
import type { Token } from 'markdown-it';
import { h } from 'preact';
import type { ComponentChild, JSX } from 'preact';
import { useMemo, useRef } from 'preact/hooks';
import { useHeldWhileSelected } from './steady';

const parser = markdownIt({ html: false }).disable('image');
parser.validateLink = (url) => /^https?:\/\//i.test(url);

function leaf(token: Token): ComponentChild {
  switch (token.type) {
    case 'inline':
      return toNodes(token.children ?? []);
    case 'code_inline':
      return <code>{token.content}</code>;
    case 'fence':
    case 'code_block':
      return <pre>{token.content}</pre>;
    case 'softbreak':
    case 'hardbreak':
      return <br />;
    case 'hr':
      return <hr />;
    default:
      return token.content;
  }
}

function wrap(opening: Token, children: ComponentChild[]): ComponentChild {
  if (opening.hidden) return children;
  if (opening.type === 'heading_open') return <p class="heading">{children}</p>;
  if (opening.tag === 'ol') return <ol start={Number(opening.attrGet('start') ?? 1)}>{children}</ol>;
  if (opening.tag !== 'a') return h(opening.tag, null, children);
  const address = String(opening.attrGet('href'));
  // The title is the real address, whatever the text of the link says.
  return (
    <a href={address} title={address}>
      {children}
    </a>
  );
}

/** Tokens become elements directly, so no text of a child's ever passes through an HTML parser. */
function toNodes(tokens: Token[]): ComponentChild[] {
  const open: { opening: Token; siblings: ComponentChild[] }[] = [];
  let nodes: ComponentChild[] = [];
  for (const token of tokens) {
    if (token.nesting === 1) {
      open.push({ opening: token, siblings: nodes });
      nodes = [];
      continue;
    }
    const closed = token.nesting === -1 ? open.pop() : undefined;
    const node = closed ? wrap(closed.opening, nodes) : leaf(token);
    nodes = closed?.siblings ?? nodes;
    nodes.push(node);
  }
  return nodes;
}

export function Markdown({ text }: { text: string }): JSX.Element {
  const element = useRef<HTMLDivElement>(null);
  const shown = useHeldWhileSelected(text, element);
  return useMemo(
    () => (
      <div class="markdown" ref={element}>
        {toNodes(parser.parse(shown, {}))}
      </div>
    ),
    [shown],
  );
}
