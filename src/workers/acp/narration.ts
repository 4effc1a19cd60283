import type { SessionUpdate, ToolCallUpdate } from '@agentclientprotocol/sdk';
import { randomUUID } from 'node:crypto';
import { LIMITS } from '../../contract/limits';
import { cutMiddle } from '../cut';
import type { Conversation } from '../own/conversation';
import { noteWrite, type ToolContext, type ToolOutput } from '../own/tools/tool';
import { readCall, shortPath, type Call } from './calls';
import type { Stage } from './stage';

const ACTION_CHARACTERS = 200;
const WRITES = ['edit_file', 'delete_file', 'move_file'];
const MARKS = { pending: '[ ]', in_progress: '[>]', completed: '[x]' };

interface Followed {
  update: ToolCallUpdate;
  /** Its id in the transcript, once it is there. */
  callId?: string;
  ended?: true;
  resume?: () => void;
}

function outputOf({ content, rawOutput }: ToolCallUpdate): string {
  const texts = (content ?? []).flatMap((each) =>
    each.type === 'content' && each.content.type === 'text' ? each.content.text : [],
  );
  if (texts.length > 0 || !rawOutput || content?.some(({ type }) => type === 'diff')) return texts.join('\n');
  return typeof rawOutput === 'string' ? rawOutput : JSON.stringify(rawOutput);
}

/** Turns what a runner says and does into the task's transcript. */
export class Narration {
  /** What it said after its last call. */
  lastWords = '';
  private saying?: { kind: 'text' | 'thinking'; text: string };
  private readonly calls = new Map<string, Followed>();

  constructor(
    private readonly context: ToolContext,
    private readonly conversation: Conversation,
    private readonly stage: Pick<Stage, 'folder' | 'pause'>,
  ) {}

  hear(update: SessionUpdate): void {
    switch (update.sessionUpdate) {
      case 'agent_message_chunk':
      case 'agent_thought_chunk': {
        const kind = update.sessionUpdate === 'agent_message_chunk' ? 'text' : 'thinking';
        return update.content.type === 'text' ? this.say(kind, update.content.text) : undefined;
      }
      case 'tool_call':
      case 'tool_call_update':
        return void this.follow(update);
      case 'plan': {
        const steps = update.entries.map(({ status, content }) => `${MARKS[status]} ${content}`);
        const doing = update.entries.find(({ status }) => status === 'in_progress');
        return this.end(this.begin('plan', { what: doing?.content }), { ok: true, text: steps.join('\n') });
      }
    }
  }

  /** A call is described bit by bit. Returns all that is known of it. */
  follow(news: ToolCallUpdate, { asking = false } = {}): Call {
    const followed = this.calls.get(news.toolCallId) ?? { update: news };
    this.calls.set(news.toolCallId, followed);
    const given = Object.entries(news).filter(([, value]) => value !== null && value !== undefined);
    // Copilot drops the server's name from the title when it asks.
    const name = followed.update.name ?? news.name ?? followed.update.title;
    const update = (followed.update = { ...followed.update, ...Object.fromEntries(given), name });
    const call = readCall(update, this.stage.folder);
    if (call.served) this.flush();
    if (call.served || followed.ended) return call;

    const over = update.status === 'completed' || update.status === 'failed';
    const isDescribed = asking || over || call.command !== undefined || call.paths.length > 0;
    if (!followed.callId && (isDescribed || (update.status === 'in_progress' && call.tool === 'tool'))) {
      followed.callId = this.begin(call.tool, this.inputOf(call));
      this.context.host.onEvent({ kind: 'action', text: call.title.slice(0, ACTION_CHARACTERS) });
    }
    // A command may be silent for long, and its time counts against no child.
    if (call.tool === 'run_command') followed.resume ??= this.stage.pause();
    if (!over) return call;
    const ok = update.status === 'completed';
    this.conclude(news.toolCallId, { ok, text: outputOf(update) });
    this.noteActivity(call, ok, update.rawOutput);
    return call;
  }

  conclude(toolCallId: string, output: ToolOutput): void {
    const followed = this.calls.get(toolCallId);
    if (!followed || followed.ended) return;
    followed.ended = true;
    followed.resume?.();
    if (followed.callId) this.end(followed.callId, output);
  }

  begin(tool: string, input: unknown): string {
    const callId = `call_${randomUUID().slice(0, 8)}`;
    this.flush();
    this.lastWords = '';
    this.conversation.add({ kind: 'tool-call', callId, tool, input });
    return callId;
  }

  end(callId: string, output: ToolOutput): void {
    this.flush();
    const text = cutMiddle(output.text, LIMITS.toolResultCharacters) || (output.ok ? 'Done.' : 'It failed.');
    this.conversation.add({ kind: 'tool-result', callId, ...output, text });
  }

  endTurn(): void {
    this.flush();
    for (const id of this.calls.keys()) this.conclude(id, { ok: false, text: 'It did not finish.' });
    this.calls.clear();
  }

  private say(kind: 'text' | 'thinking', text: string): void {
    if (this.saying?.kind !== kind || this.saying.text.length > LIMITS.promptCharacters) this.flush();
    (this.saying ??= { kind, text: '' }).text += text;
    this.context.host.onEvent({ kind: 'delta', of: kind, text });
  }

  private flush(): void {
    const { saying } = this;
    this.saying = undefined;
    if (!saying?.text.trim()) return;
    if (saying.kind === 'text') this.lastWords = saying.text.trim();
    this.conversation.add(saying);
  }

  private inputOf({ tool, title, paths, command, url }: Call): object {
    if (tool === 'run_command') return { command: command ?? title };
    if (url) return { url };
    if (paths.length === 0 || tool === 'search' || tool === 'tool') return { what: title };
    return { path: paths.map((path) => shortPath(this.stage.folder, path)).join(', ') };
  }

  private noteActivity({ tool, title, paths, command, url }: Call, ok: boolean, rawOutput: unknown): void {
    const { did } = this.context;
    const { exit_code: stated } = Object(rawOutput);
    // The protocol has no exit code, only whether the call failed.
    const exitCode = typeof stated === 'number' ? stated : ok ? 0 : 1;
    if (tool === 'run_command') did.ran.push({ command: command ?? title, exitCode });
    if (!ok) return;
    if (tool === 'search') did.searched.add(title);
    if (url) did.fetched.add(url);
    for (const path of paths.map((each) => shortPath(this.stage.folder, each))) {
      if (tool === 'read_file') did.read.add(path);
      if (WRITES.includes(tool)) noteWrite(this.context, path);
    }
  }
}
