import type { ComponentChildren, JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { Entry } from '../../src/panel/protocol/pages';
import { Disclosure } from '../parts/disclosure';
import { Icon, ToneIcon } from '../parts/icon';
import { Markdown } from '../parts/markdown';
import { Notices } from '../parts/note';
import { Output } from '../parts/output';

const SHORT_PROMPT_CHARACTERS = 280;

type Call = Extract<Entry, { kind: 'tool-call' }>;
type Result = Extract<Entry, { kind: 'tool-result' }>;

const TOOLS = new Map<string, [icon: string, verb: string]>([
  ['read_file', ['file', 'Read']],
  ['list_files', ['list-tree', 'List']],
  ['search', ['search', 'Search']],
  ['git_read', ['git-commit', 'Git']],
  ['edit_file', ['edit', 'Edit']],
  ['write_file', ['new-file', 'Write']],
  ['move_file', ['arrow-right', 'Move']],
  ['delete_file', ['trash', 'Delete']],
  ['run_command', ['terminal', 'Run']],
  ['request_scope', ['key', 'Ask to edit']],
  ['web_fetch', ['globe', 'Fetch']],
  ['web_search', ['globe', 'Search the web']],
  ['delegate', ['organization', 'Delegate']],
  ['report', ['note', 'Report']],
]);

export function Prompt({ text }: { text: string }): JSX.Element {
  const [whole, setWhole] = useState(false);
  const long = text.length > SHORT_PROMPT_CHARACTERS;
  return (
    <div class="prompt">
      <p>{long && !whole ? `${text.slice(0, SHORT_PROMPT_CHARACTERS).trimEnd()}…` : text}</p>
      {long && (
        <button class="link" aria-expanded={whole} onClick={() => setWhole(!whole)}>
          {whole ? 'Show less' : 'Show all'}
        </button>
      )}
    </div>
  );
}

function Folded({
  icon,
  title,
  children,
}: {
  icon: string;
  title: string;
  children: ComponentChildren;
}): JSX.Element {
  const summary = (
    <>
      <Icon name={icon} />
      <span class="grow">{title}</span>
    </>
  );
  return (
    <Disclosure class="tool-call" summary={summary}>
      {children}
    </Disclosure>
  );
}

/** `output` is given for the call that is under way. */
function ToolCall({ call, result, output }: { call: Call; result?: Result; output?: string }): JSX.Element {
  const [icon, verb] = TOOLS.get(call.tool) ?? ['tools', call.tool];
  const summary = (
    <>
      {output === undefined ? (
        <Icon name={result?.ok === false ? 'error tone-bad' : icon} />
      ) : (
        <ToneIcon tone="busy" />
      )}
      <span class="grow" title={call.subject}>
        {verb} <span class="code">{call.subject}</span>
      </span>
      {result?.ok === false && <span class="hint">failed</span>}
    </>
  );
  return (
    <>
      <Disclosure class="tool-call" summary={summary}>
        {call.input && <Output label="Input" text={call.input} />}
        {result && (
          <Output label="Result" text={result.text} failed={!result.ok && call.tool.startsWith('run_')} />
        )}
      </Disclosure>
      {output && <Output label="Command output" text={output} tail />}
    </>
  );
}

interface ConversationProps {
  entries: Entry[];
  /** Streamed, and not yet an entry. */
  text: string;
  output: string;
  running: boolean;
}

export function Conversation({ entries, text, output, running }: ConversationProps): JSX.Element {
  const results = new Map<Call, Result>();
  let unanswered: Call[] = [];
  // Paired in order, since a provider may use one id again.
  for (const entry of entries) {
    if (entry.kind === 'prompt') unanswered = [];
    if (entry.kind === 'tool-call') unanswered.push(entry);
    const call = entry.kind === 'tool-result' && unanswered.find(({ callId }) => callId === entry.callId);
    if (!call) continue;
    results.set(call, entry);
    unanswered = unanswered.filter((other) => other !== call);
  }

  // Streamed text has the key that its entry will have, so that its elements survive the change.
  let texts = 0;
  const all: Entry[] = text ? [...entries, { kind: 'text', text }] : entries;
  const nodes = all.map((entry, index) => {
    switch (entry.kind) {
      case 'prompt':
        return (
          <Folded key={index} icon="file-text" title="All that the agent was told">
            <Output label="Assignment" text={entry.text} />
          </Folded>
        );
      case 'text':
        return <Markdown key={`text ${texts++}`} text={entry.text} />;
      case 'notice':
        return <Notices key={index} notices={[entry.text]} />;
      case 'tool-call': {
        const live = running && entry === unanswered[0] ? output : undefined;
        return <ToolCall key={index} call={entry} result={results.get(entry)} output={live} />;
      }
      default:
        return null;
    }
  });
  return (
    <section class="conversation" aria-label="Conversation">
      {nodes}
    </section>
  );
}
