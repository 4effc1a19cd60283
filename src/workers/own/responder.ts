import { ModelFailure } from '../../models/failures';
import { notJson } from '../../models/input-schema';
import { callsOf, textOf, type AssistantMessage, type ToolCall } from '../../models/model';
import type { Report } from '../worker';
import { CallRunner } from './calls';
import type { Conversation } from './conversation';
import { printsToolCall } from './printed-calls';
import type { Repetition } from './repetition';
import { isEmpty, receiptFor, type ReportDesk } from './reports';
import { REPORT } from './tools/report';
import type { Tool, ToolContext, ToolOutput } from './tools/tool';

const PRINTED_CALLS_FORGIVEN = 2;

const PRINTED =
  'You wrote a tool call as text, so nothing ran. Make it a real tool call, or finish with report.';
const UNFOUNDED =
  'You have looked at nothing, and have not reported. Do the task above with your tools. If it needs none, give your answer by calling report.';
const CANNOT_CALL =
  'The model printed tool calls as text instead of making them. Choose a model that can call tools.';
const SKIPPED = { ok: false, text: 'Not run: the last round is for the report.' };
const PREMATURE = {
  ok: false,
  text: 'Not accepted: another call in this round failed. Deal with that, then report.',
};

/** Acts on a model's answer: runs its calls, and decides whether it is the report. */
export class Responder {
  private readonly runner: CallRunner;
  private printedCalls = 0;
  private askedAboutText = false;
  private lastWords = '';

  constructor(
    private readonly tools: Map<string, Tool>,
    private readonly context: ToolContext,
    private readonly conversation: Conversation,
    private readonly desk: ReportDesk,
    private readonly repetition: Repetition,
  ) {
    this.runner = new CallRunner(tools, context, repetition);
  }

  async respondTo(message: AssistantMessage, round: number): Promise<Report | undefined> {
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
      else this.repetition.count(call, round);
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

  /** A model whose server dropped the assignment also answers in plain text, so that alone is no success. */
  private async reportFromText(text: string): Promise<Report> {
    const { desk } = this;
    if (this.hasSeenAnything()) return desk.draft ?? desk.check({ status: 'success', summary: text.trim() });
    this.conversation.tellUser('It answered without looking at anything, and never said that it was done.');
    return desk.check({ status: 'partial', summary: text.trim() });
  }

  private hasSeenAnything(): boolean {
    const { assignment, did } = this.context;
    const { inputs, context, peer, history } = assignment;
    if (inputs.length > 0 || context.length > 0 || (peer && history.length > 0)) return true;
    return (
      did.ran.length > 0 ||
      this.conversation.entries.some((entry) => entry.kind === 'tool-result' && entry.ok)
    );
  }

  /** A child that was stopped by a limit, which `cutShort` names, has not finished, whatever it claims. */
  async respondToLast(message: AssistantMessage, cutShort: string | undefined): Promise<Report> {
    const { desk } = this;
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
      cutShort,
      words || this.lastWords || 'It wrote no report; its transcript shows what it did.',
    ]
      .filter(Boolean)
      .join('\n\n');
    return desk.draft ?? desk.check({ status: 'partial', summary });
  }

  private printsCall(text: string): boolean {
    return printsToolCall(text, [...this.tools.keys(), REPORT]);
  }

  private addResult({ callId }: ToolCall, output: ToolOutput): void {
    this.conversation.add({ kind: 'tool-result', callId, ...output });
  }
}
