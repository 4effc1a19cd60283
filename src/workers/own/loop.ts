import { abortable } from '../../contract/abortable';
import { codeOf, messageOf } from '../../contract/errors';
import { ModelFailure } from '../../models/failures';
import { reminder, type ToolCall, type ToolSpec } from '../../models/model';
import { BYTES_PER_TOKEN } from '../../models/tokens';
import type { Assignment, ChildEnding, ChildHost, ChildOutcome, Report, Worker } from '../worker';
import { CallRunner } from './calls';
import { Conversation } from './conversation';
import { Exchange, type Answer } from './exchange';
import { open } from './opening';
import { printsToolCall } from './printed-calls';
import { instructionsText } from './prompt';
import { Repetition } from './repetition';
import { endingOf, isEmpty, receiptFor, ReportDesk } from './reports';
import { REPORT, reportSpec } from './tools/report';
import type { ToolContext, ToolOutput } from './tools/tool';
import { toolsFor } from './tools/toolset';

/** Of the model's context, for each of the role, the instructions, the background and the attachments. */
const SHARE_OF_A_TEXT = 0.12;
const PRINTED_CALLS_FORGIVEN = 2;
const ROUNDS_LEFT_AT_WARNING = 3;

const LAST_ROUND = 'This is your last round. Call report now: say what is done and what is left.';
const PRINTED =
  'You wrote a tool call as text, so nothing ran. Make it a real tool call, or finish with report.';
const TRIMMED = "Older output was dropped to fit the model's context.";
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
  return { ...ending, usage: child.exchange.usage, activity };
}

class Child {
  readonly context: ToolContext;
  readonly exchange: Exchange;
  private readonly conversation = new Conversation(() => this.tell(TRIMMED));
  private readonly repetition = new Repetition();
  private readonly runner: CallRunner;
  private readonly desk: ReportDesk;
  private readonly reportTool: ToolSpec;
  private readonly tools: ToolSpec[];
  private printedCalls = 0;
  private lastWords = '';

  constructor(
    private readonly assignment: Assignment,
    private readonly host: ChildHost,
  ) {
    const did = { read: new Set<string>(), searched: new Set<string>(), ran: [], fetched: new Set<string>() };
    this.context = { assignment, host, did, touched: new Set() };
    this.exchange = new Exchange(assignment, host, this.conversation);
    this.desk = new ReportDesk(assignment, (path) => host.workspace.readIfPresent(path));
    const tools = toolsFor(assignment, host);
    this.runner = new CallRunner(tools, this.context, this.repetition);
    this.reportTool = reportSpec(assignment.peer ?? false);
    const specs = [...tools.values()].map(({ name, description, inputSchema }) => ({
      name,
      description,
      inputSchema,
    }));
    this.tools = [...specs, this.reportTool];
  }

  async work(): Promise<ChildEnding> {
    const { assignment, host, conversation, context } = this;
    host.onEvent({ kind: 'entry', entry: { kind: 'prompt', text: assignment.prompt } });
    const { maxInputTokens } = await abortable(host.model(), host.signal);
    const room = Math.floor(maxInputTokens * BYTES_PER_TOKEN * SHARE_OF_A_TEXT);
    await abortable(open(conversation, context, room), host.signal);

    for (let round = 1; round < assignment.maxRounds && !this.repetition.circling; round++) {
      const left = assignment.maxRounds - round;
      const nearlyOut = round > left && left === ROUNDS_LEFT_AT_WARNING;
      const closing = nearlyOut ? [reminder(`You have ${left} rounds to finish in, this one included.`)] : [];
      const report = await this.respondTo(
        await this.exchange.ask(this.tools, { toolRequired: false, closing }),
      );
      if (report) return endingOf(report);

      if (context.touched.size === 0) continue;
      const instructions = instructionsText(await host.instructionsFor([...context.touched]), room / 4);
      context.touched.clear();
      if (instructions)
        conversation.pin(reminder(`Where you are working, these also apply.\n${instructions}`));
    }
    return endingOf(await this.lastRound());
  }

  endingAfter(error: unknown): ChildEnding {
    if (this.host.signal.aborted) return { kind: 'aborted' };
    if (this.desk.draft && error instanceof ModelFailure) {
      this.tell(`It could not mend its findings: ${error.message}`);
      return endingOf(this.desk.draft);
    }
    if (error instanceof ModelFailure) return { kind: 'failed', cause: error.cause, message: error.message };
    return {
      kind: 'failed',
      cause: codeOf(error) === 'no-model' ? 'no-model' : 'workspace',
      message: messageOf(error),
    };
  }

  private async respondTo({ text, calls }: Answer): Promise<Report | undefined> {
    if (calls.length === 0) return this.respondToText(text);
    this.lastWords = text.trim() || this.lastWords;
    const round = this.exchange.usage.rounds;
    const outputs = new Map<ToolCall, ToolOutput>();
    const answer = (call: ToolCall, output: ToolOutput): void => {
      outputs.set(call, output);
      this.record(call, output);
    };
    await this.runner.run(
      calls.filter(({ name }) => name !== REPORT),
      round,
      answer,
    );

    const premature = [...outputs.values()].some(({ ok }) => !ok);
    let accepted: Report | undefined;
    for (const call of calls.filter(({ name }) => name === REPORT)) {
      const received = premature ? undefined : (accepted ?? (await this.desk.receive(call.input, true)));
      if (received && 'status' in received) accepted = received;
      else this.repetition.note(call, round);
      answer(call, received ? receiptFor(received) : PREMATURE);
    }
    const results = calls.map((call) => ({ callId: call.callId, text: outputs.get(call)?.text ?? '' }));
    this.conversation.add({ role: 'results', results });
    return accepted;
  }

  private async respondToText(text: string): Promise<Report | undefined> {
    if (!this.printsCall(text))
      return this.desk.draft ?? this.desk.check({ status: 'success', summary: text.trim() });
    if (this.printedCalls++ >= PRINTED_CALLS_FORGIVEN) {
      const message =
        'The model printed tool calls as text instead of making them. Choose a model that can call tools.';
      throw new ModelFailure('no-model', message);
    }
    this.tell('It printed a tool call as text, and was told to make it properly.');
    this.conversation.add(reminder(PRINTED));
    return undefined;
  }

  /** A child that had to be made to report has not finished, whatever it claims. */
  private async lastRound(): Promise<Report> {
    const { assignment, desk } = this;
    const why = this.repetition.circling
      ? 'It was stopped early, because it kept repeating the same call.'
      : `It ran out of rounds (${assignment.maxRounds}).`;
    const cutShort = !desk.draft && assignment.maxRounds > 1;
    if (cutShort) this.tell(why);

    const { text, calls } = await this.exchange.ask([this.reportTool], {
      toolRequired: true,
      closing: [reminder(LAST_ROUND)],
    });
    let report: Report | undefined;
    for (const call of calls) {
      const received = call.name === REPORT ? (report ?? (await desk.receive(call.input, false))) : undefined;
      if (received && 'status' in received && !isEmpty(received)) report = received;
      this.record(call, received ? receiptFor(received) : SKIPPED);
    }
    if (report) return cutShort && report.status === 'success' ? { ...report, status: 'partial' } : report;

    const words = this.printsCall(text) ? '' : text.trim();
    if (calls.length === 0 && words && !cutShort)
      return desk.draft ?? desk.check({ status: 'success', summary: words });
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

  private record({ callId }: ToolCall, output: ToolOutput): void {
    this.host.onEvent({ kind: 'entry', entry: { kind: 'tool-result', callId, ...output } });
  }

  private tell(text: string): void {
    this.host.onEvent({ kind: 'entry', entry: { kind: 'notice', text } });
  }
}
