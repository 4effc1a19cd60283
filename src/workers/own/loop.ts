import { abortable } from '../../contract/abortable';
import { codeOf, messageOf } from '../../contract/errors';
import { ModelFailure } from '../../models/failures';
import { notJson } from '../../models/input-schema';
import { callsOf, textOf, type AssistantMessage, type ToolCall, type ToolSpec } from '../../models/model';
import { BYTES_PER_TOKEN } from '../../models/tokens';
import type { Assignment, ChildEnding, ChildHost, ChildOutcome, Report, Worker } from '../worker';
import { CallRunner } from './calls';
import { Conversation } from './conversation';
import { newInstructions, open } from './opening';
import { Pace } from './pace';
import { printsToolCall } from './printed-calls';
import { Repetition } from './repetition';
import { endingOf, isEmpty, receiptFor, ReportDesk } from './reports';
import { Requests } from './requests';
import { REPORT, reportSpec } from './tools/report';
import type { ToolContext, ToolOutput } from './tools/tool';
import { toolsFor } from './tools/toolset';

/** Of the model's context, for each of the role, the instructions, the background and the attachments. */
const SHARE_OF_A_TEXT = 0.12;
const PRINTED_CALLS_FORGIVEN = 2;

const LAST_ROUND = 'This is your last round. Call report now: say what is done and what is left.';
const PRINTED =
  'You wrote a tool call as text, so nothing ran. Make it a real tool call, or finish with report.';
const UNFOUNDED =
  'You have looked at nothing, and have not reported. Do the task above with your tools. If it needs none, give your answer by calling report.';
const CIRCLING = 'It was stopped early, because it kept repeating the same call.';
const CANNOT_CALL =
  'The model printed tool calls as text instead of making them. Choose a model that can call tools.';
const SKIPPED = { ok: false, text: 'Not run: the last round is for the report.' };
const PREMATURE = {
  ok: false,
  text: 'Not accepted: another call in this round failed. Deal with that, then report.',
};

/** Deputy's own loop: a model, and the tools in `tools/`. */
export const ownWorker: Worker = { work: runChild };

async function runChild(assignment: Assignment, host: ChildHost): Promise<ChildOutcome> {
  const child = new Child(assignment, host);
  const ending = await child.work().catch((error: unknown) => child.endingAfter(error));
  const { read, searched, ran, fetched } = child.context.did;
  const activity = { read: [...read], searched: [...searched], ran: [...ran], fetched: [...fetched] };
  return { ...ending, activity };
}

class Child {
  readonly context: ToolContext;
  private readonly conversation: Conversation;
  private readonly repetition = new Repetition();
  private readonly runner: CallRunner;
  private readonly desk: ReportDesk;
  private readonly reportTool: ToolSpec;
  private readonly tools: ToolSpec[];
  private printedCalls = 0;
  private askedAboutText = false;
  private lastWords = '';

  constructor(
    private readonly assignment: Assignment,
    private readonly host: ChildHost,
  ) {
    const did = { read: new Set<string>(), searched: new Set<string>(), ran: [], fetched: new Set<string>() };
    this.context = { assignment, host, did, touched: new Set() };
    this.conversation = new Conversation(assignment.history, (entries) =>
      host.onEvent({ kind: 'entries', entries }),
    );
    this.desk = new ReportDesk(assignment, (path) => host.workspace.readIfPresent(path));
    const tools = toolsFor(assignment, host);
    this.runner = new CallRunner(tools, this.context, this.repetition);
    this.reportTool = reportSpec(assignment);
    const specs = [...tools.values()].map(({ name, description, inputSchema }) => ({
      name,
      description,
      inputSchema,
    }));
    this.tools = [...specs, this.reportTool];
  }

  async work(): Promise<ChildEnding> {
    const { assignment, host, conversation, context } = this;
    const { maxInputTokens } = await abortable(host.model(), host.signal);
    const room = Math.floor(maxInputTokens * BYTES_PER_TOKEN * SHARE_OF_A_TEXT);
    const rules = await abortable(open(conversation, context, room), host.signal);
    const requests = new Requests(assignment, host, conversation, rules);
    const pace = new Pace(assignment, host);

    for (;;) {
      this.hearUser();
      const limit = this.repetition.circling ? CIRCLING : pace.limitReached();
      if (limit) {
        const ask = (): Promise<AssistantMessage> =>
          requests.nextAnswer([this.reportTool], { toolRequired: true });
        return endingOf(await this.lastRound(limit, () => pace.round(ask)));
      }
      const warning = pace.warning();
      if (warning) conversation.remind(warning);
      const answer = await pace.round(() => requests.nextAnswer(this.tools));
      const report = await this.respondTo(answer, pace.rounds);
      if (report && !this.hearUser()) return endingOf(report);

      if (context.touched.size === 0) continue;
      const instructions = await newInstructions(conversation, context, [...context.touched], room / 4);
      context.touched.clear();
      const text = `Where you are working, these also apply.\n${instructions}`;
      if (instructions) conversation.add({ kind: 'reminder', text, lasting: true });
    }
  }

  endingAfter(error: unknown): ChildEnding {
    if (this.host.signal.aborted) return { kind: 'aborted' };
    if (this.desk.draft && error instanceof ModelFailure) {
      this.conversation.tellUser(`It could not mend its findings: ${error.message}`);
      return endingOf(this.desk.draft);
    }
    if (error instanceof ModelFailure)
      return { kind: 'failed', cause: error.cause, trouble: error.trouble, message: error.message };
    return {
      kind: 'failed',
      cause: codeOf(error) === 'no-model' ? 'no-model' : 'workspace',
      message: messageOf(error),
    };
  }

  /** Returns whether there was a message. A report from before it no longer stands. */
  private hearUser(): boolean {
    const messages = this.host.takeMessages();
    for (const text of messages) {
      this.conversation.add({
        kind: 'prompt',
        text,
        sent: `The user adds to the task:\n${text}`,
        adds: true,
      });
      this.desk.draft = undefined;
    }
    return messages.length > 0;
  }

  private async respondTo(message: AssistantMessage, round: number): Promise<Report | undefined> {
    const [text, calls] = [textOf(message), callsOf(message)];
    if (calls.length === 0) return this.respondToText(text);
    this.lastWords = text.trim() || this.lastWords;
    let anyFailed = false;
    await this.runner.run(
      calls.filter(({ name }) => name !== REPORT),
      round,
      (call, output) => {
        anyFailed ||= !output.ok;
        this.addResult(call, output);
      },
    );

    let accepted: Report | undefined;
    for (const call of calls.filter(({ name }) => name === REPORT)) {
      const received = anyFailed ? undefined : (accepted ?? (await this.receive(call, true)));
      if (received && 'status' in received) accepted = received;
      else this.repetition.note(call, round);
      this.addResult(call, received ? receiptFor(received) : PREMATURE);
    }
    return accepted;
  }

  private async receive({ input, rawInput }: ToolCall, mayMend: boolean): ReturnType<ReportDesk['receive']> {
    return rawInput === undefined ? this.desk.receive(input, mayMend) : { objection: notJson(rawInput) };
  }

  private async respondToText(text: string): Promise<Report | undefined> {
    const { conversation } = this;
    if (this.printsCall(text)) {
      if (this.printedCalls++ >= PRINTED_CALLS_FORGIVEN) throw new ModelFailure('no-model', CANNOT_CALL);
      conversation.tellUser('It printed a tool call as text, and was told to make it properly.');
      conversation.remind(PRINTED);
      return undefined;
    }
    if (this.askedAboutText || this.hasSeenAnything()) return this.reportFromText(text);
    this.askedAboutText = true;
    conversation.remind(UNFOUNDED);
    return undefined;
  }

  /** Words alone prove nothing: a model that never got its assignment answers with words too. */
  private async reportFromText(text: string): Promise<Report> {
    const { desk } = this;
    if (this.hasSeenAnything()) return desk.draft ?? desk.check({ status: 'success', summary: text.trim() });
    this.conversation.tellUser('It answered without looking at anything, and never said that it was done.');
    return desk.check({ status: 'partial', summary: text.trim() });
  }

  private hasSeenAnything(): boolean {
    const { inputs, context, peer, history } = this.assignment;
    if (inputs.length > 0 || context.length > 0 || (peer && history.length > 0)) return true;
    return this.conversation.entries.some((entry) => entry.kind === 'tool-result');
  }

  /** A child that had to be made to report has not finished, whatever it claims. */
  private async lastRound(why: string, ask: () => Promise<AssistantMessage>): Promise<Report> {
    const { assignment, desk, conversation } = this;
    const cutShort = !desk.draft && assignment.maxRounds > 1;
    if (cutShort) conversation.tellUser(why);
    conversation.remind(LAST_ROUND);
    const message = await ask();
    const [text, calls] = [textOf(message), callsOf(message)];

    let report: Report | undefined;
    for (const call of calls) {
      const received = call.name === REPORT ? (report ?? (await this.receive(call, false))) : undefined;
      if (received && 'status' in received && !isEmpty(received)) report = received;
      this.addResult(call, received ? receiptFor(received) : SKIPPED);
    }
    if (report) return cutShort && report.status === 'success' ? { ...report, status: 'partial' } : report;

    const words = this.printsCall(text) ? '' : text.trim();
    if (calls.length === 0 && words && !cutShort) return this.reportFromText(words);
    const summary = [
      why,
      words || this.lastWords || 'It wrote no report; its transcript shows what it did.',
    ].join('\n\n');
    return desk.draft ?? desk.check({ status: 'partial', summary });
  }

  private printsCall(text: string): boolean {
    return printsToolCall(
      text,
      this.tools.map(({ name }) => name),
    );
  }

  private addResult({ callId }: ToolCall, output: ToolOutput): void {
    this.conversation.add({ kind: 'tool-result', callId, ...output });
  }
}
