import markdownIt from 'markdown-it';
import type { Token } from 'markdown-it';
import { h } from 'preact';
import type { ComponentChild, JSX } from 'preact';
import { useMemo, useRef } from 'preact/hooks';
import { act } from '../store';
import { CopyButton } from './copy';
import { useHeldWhileSelected } from './steady';

const parser = markdownIt({ html: false }).disable('image');
const WEB = /^https?:\/\//i;
/** A path, perhaps with a line: `src/a.js`, `src/a.js:12` or `src/a.js#L12-L20`. */
const FILE = /^(?!\/\/)([^:?#]+)(?:(?::|#L?)(\d+)[-:L\d]*)?$/;
parser.validateLink = (url) => WEB.test(url) || FILE.test(url);

function leaf(token: Token): ComponentChild {
  switch (token.type) {
    case 'inline':
      return toNodes(token.children ?? []);
    case 'code_inline':
      return <code>{token.content}</code>;
    case 'fence':
    case 'code_block':
      return (
        <div class="code-block">
          <pre>{token.content}</pre>
          <CopyButton label="Copy Code" text={token.content} />
        </div>
      );
    case 'softbreak':
    case 'hardbreak':
      return <br />;
    case 'hr':
      return <hr />;
    default:
      return token.content;
  }
}

function fileLink(address: string, children: ComponentChild[]): ComponentChild {
  const [, encoded = '', line = '1'] = FILE.exec(address) ?? [];
  const path = parser.normalizeLinkText(encoded).replace(/^\.?\//, '');
  return (
    <button
      class="link"
      title={address}
      onClick={() => void act({ kind: 'openFile', path, line: Number(line) })}
    >
      {children}
    </button>
  );
}

function wrap(opening: Token, children: ComponentChild[]): ComponentChild {
  if (opening.hidden) return children;
  if (opening.type === 'heading_open') return <p class="heading">{children}</p>;
  if (opening.tag === 'ol') return <ol start={Number(opening.attrGet('start') ?? 1)}>{children}</ol>;
  if (opening.tag === 'table') {
    return (
      <div class="table" tabIndex={0} role="group" aria-label="Table">
        <table>{children}</table>
      </div>
    );
  }
  if (opening.tag !== 'a') return h(opening.tag, null, children);
  const address = String(opening.attrGet('href'));
  if (!WEB.test(address)) return fileLink(address, children);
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
