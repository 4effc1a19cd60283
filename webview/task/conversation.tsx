import type { ComponentChildren, JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { Entry } from '../../src/panel/protocol/pages';
import type { PanelState } from '../../src/panel/protocol/state';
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
  ['run_checks', ['beaker', 'Run the checks']],
  ['request_scope', ['key', 'Ask to edit']],
  ['web_fetch', ['globe', 'Fetch']],
  ['web_search', ['globe', 'Search the web']],
  ['delegate', ['organization', 'Delegate']],
  ['report', ['note', 'Report']],
]);

const FOLDED = {
  thinking: { icon: 'lightbulb', title: 'Thinking' },
  summary: { icon: 'fold', title: 'Earlier rounds, summarised' },
};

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
  const fault = result?.declined ? 'circle-slash tone-muted' : 'error tone-bad';
  const summary = (
    <>
      {output === undefined ? <Icon name={result?.ok === false ? fault : icon} /> : <ToneIcon tone="busy" />}
      <span class="grow" title={call.subject}>
        {verb} <span class="code">{call.subject}</span>
      </span>
      {result?.ok === false && <span class="hint">{result.declined ? 'declined' : 'failed'}</span>}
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
  /** Its text, thinking and output are streamed, and not yet entries. */
  state: Pick<PanelState, 'entries' | 'text' | 'thinking' | 'output'>;
  /** The page shows this itself. */
  prompt: string;
  running: boolean;
}

export function Conversation({ state, prompt, running }: ConversationProps): JSX.Element {
  const { entries, output } = state;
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
  const seen = { text: 0, thinking: 0, summary: 0 };
  const streamed = (['thinking', 'text'] as const).map((kind): Entry => ({ kind, text: state[kind] }));
  const nodes = [...entries, ...streamed].map((entry, index) => {
    if (entry.kind !== 'tool-call' && !entry.text.trim()) return null;
    switch (entry.kind) {
      case 'prompt':
        return entry.text === prompt ? null : <Prompt key={index} text={entry.text} />;
      case 'text':
        return <Markdown key={`text ${seen.text++}`} text={entry.text} />;
      case 'thinking':
      case 'summary':
        return (
          <Folded key={`${entry.kind} ${seen[entry.kind]++}`} {...FOLDED[entry.kind]}>
            <Markdown text={entry.text} />
          </Folded>
        );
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
