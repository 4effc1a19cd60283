import type { PromptResponse, RequestPermissionRequest } from '@agentclientprotocol/sdk';
import PQueue from 'p-queue';
import * as z from 'zod';
import { abortable } from '../../contract/abortable';
import { messageOf } from '../../contract/errors';
import { LIMITS } from '../../contract/limits';
import { keyOf } from '../../models/model';
import { asChoice } from '../../models/runners';
import type { Line } from '../../shell/process-tree';
import { cutEnd } from '../cut';
import { Conversation } from '../own/conversation';
import { endingOf, receiptFor, ReportDesk } from '../own/reports';
import { joinSections } from '../own/sections';
import { REPORT, reportSpec } from '../own/tools/report';
import { warningsOf } from '../own/tools/run-command';
import type { Tool, ToolContext, ToolOutput } from '../own/tools/tool';
import { toolsFor, whyNotOffered } from '../own/tools/toolset';
import type { Assignment, ChildEnding, ChildHost, ChildOutcome, Report } from '../worker';
import { briefingFor } from './briefing';
import { allowanceFor, commandLineOf } from './launch';
import { Narration } from './narration';
import { refusalOf } from './permission';
import { Session } from './session';
import type { Stage } from './stage';
import { serveTools, type ToolServer } from './tool-server';
import { failureOf, refusedHostsText } from './trouble';
import { Meter } from './usage';

/** A runner has tools of its own for these. */
const HAS_ITS_OWN = /^((read|edit|write|move|delete)_file|list_files|search|git_read|run_command)$/;
/** How often a runner that has ended its turn is told to go on. */
const REMINDERS = 10;
const NOISE_CHARACTERS = 2_000;
/** A crash closes the line a moment before its exit code is known. */
const EXIT_MILLISECONDS = 1_000;
const REPORT_NOW = 'Finish the task if you have not, then call report.';

const storedSession = z.object({ session: z.string() });

/** Lets an outside agent do a task. */
export async function driveRunner(
  assignment: Assignment,
  host: ChildHost,
  stage: Stage,
): Promise<ChildOutcome> {
  const did = { read: new Set<string>(), searched: new Set<string>(), ran: [], fetched: new Set<string>() };
  const ending = await new Drive({ assignment, host, did, touched: new Set() }, stage).toEnding();
  const { read, searched, ran, fetched } = did;
  return { ...ending, activity: { read: [...read], searched: [...searched], ran, fetched: [...fetched] } };
}

class Drive {
  private readonly conversation: Conversation;
  private readonly narration: Narration;
  private readonly meter: Meter;
  private readonly desk: ReportDesk;
  private readonly tools: Map<string, Tool>;
  private readonly session: Session;
  /** Deputy's own work in the worktree, one piece at a time. */
  private readonly work = new PQueue({ concurrency: 1 });
  /** What the runner has yet to be told. The protocol carries no reason with a refusal. */
  private readonly untold: string[] = [];
  private report?: Report;
  private noise = '';

  constructor(
    private readonly context: ToolContext,
    private readonly stage: Stage,
  ) {
    const { assignment, host } = context;
    this.conversation = new Conversation(assignment.history, (entries) =>
      host.onEvent({ kind: 'entries', entries }),
    );
    this.narration = new Narration(context, this.conversation, stage);
    this.meter = new Meter(stage.runner.runningTotals);
    this.desk = new ReportDesk(assignment, (path) => host.workspace.readIfPresent(path));
    this.tools = new Map(
      [...toolsFor(assignment, host)].filter(([name]) => stage.apart || !HAS_ITS_OWN.test(name)),
    );
    this.session = new Session({
      hear: (update) => {
        if (update.sessionUpdate !== 'usage_update') this.narration.hear(update);
        else if (update.cost?.currency === 'USD') this.meter.cost = update.cost.amount;
      },
      allows: (request) => this.allows(request),
      noise: (line) => (this.noise = `${this.noise}\n${line}`.slice(-NOISE_CHARACTERS)),
    });
  }

  async toEnding(): Promise<ChildEnding> {
    const specs = [...this.tools.values(), reportSpec(this.context.assignment)];
    const server = await serveTools(specs, (name, input) => this.serve(name, input));
    try {
      return await this.runProgram(server);
    } finally {
      server.close();
      this.session.close();
    }
  }

  private async runProgram(server: ToolServer): Promise<ChildEnding> {
    const { stage, session, conversation } = this;
    const { signal } = this.context.host;
    const { runner } = stage;
    const allowance = await allowanceFor(stage, server.port);
    const [stop, gone] = [new AbortController(), new AbortController()];
    let talk: (line: Line) => void = () => {};
    const line = new Promise<Line>((resolve) => (talk = resolve));
    const program = stage.run(commandLineOf(runner), { allowance, talk, signal: stop.signal });
    const ended = Promise.allSettled([program]).then(() => gone.abort());

    const outcome = await abortable(line, gone.signal)
      .then((opened) => this.converse(opened, server, AbortSignal.any([signal, gone.signal])))
      .catch((error: unknown) => ({ error }));
    if ('error' in outcome && !signal.aborted)
      await abortable(ended, AbortSignal.timeout(EXIT_MILLISECONDS)).catch(() => undefined);
    stop.abort();
    const result = await program;
    this.narration.endTurn();
    await this.work.add(() => this.sweep());

    if (signal.aborted) return { kind: 'aborted' };
    const report = 'error' in outcome ? this.report : outcome;
    if (!report)
      return failureOf(runner, {
        error: Object(outcome).error,
        began: session.id !== '',
        result,
        noise: this.noise,
      });
    const refused = refusedHostsText(runner, result);
    if (refused) conversation.tellUser(refused);
    return endingOf(report);
  }

  private async converse(line: Line, tools: ToolServer, signal: AbortSignal): Promise<Report> {
    const { context, conversation, stage, session, desk } = this;
    const { assignment, host } = context;
    const { runner, folder, apart } = stage;
    const model = { vendor: asChoice(runner).vendor, id: runner.id };
    const earlier = [...conversation.entries];
    // If a model or another runner has worked on the task since, the session no longer holds the whole story.
    const last = earlier.findLast((entry) => entry.kind === 'answer');
    const own = last?.model && keyOf(last.model) === keyOf(model) ? last.providerData : undefined;
    host.onEvent({ kind: 'action', text: `Starting ${runner.name}` });
    const continued = await abortable(
      session.open(line, runner, { cwd: folder, tools, earlier: storedSession.safeParse(own).data?.session }),
      signal,
    );
    if (own && !continued)
      conversation.tellUser(`${runner.name} could not continue its session, so it is told the story so far.`);

    let text = await briefingFor(context, earlier, { continued, apart });
    conversation.add({
      kind: 'prompt',
      text: assignment.prompt,
      sent: text,
      ...(assignment.earlierAttempt?.own && { adds: true }),
    });
    const told = new Set<string>();
    for (let round = 1, reminders = 0; ; round++) {
      conversation.add({ kind: 'answer', model, providerData: { session: session.id } });
      const { stopReason } = await this.takeTurn(text, round, signal);
      const notes = this.untold.splice(0).filter((note) => !told.has(note));
      const messages = host.takeMessages();
      if (messages.length > 0) {
        this.report = desk.draft = undefined;
        const sent = messages.map((message) => `The user adds to the task:\n${message}`);
        conversation.add(
          ...messages.map(
            (message, index) => ({ kind: 'prompt', text: message, sent: sent[index], adds: true }) as const,
          ),
        );
        text = joinSections(...notes, ...sent, REPORT_NOW);
        continue;
      }
      const owesReport = stopReason === 'end_turn' && tools.used && !this.report && !told.has(REPORT_NOW);
      // Some agents take a refusal for the end of their turn.
      const goesOn = owesReport || (notes.length > 0 && stopReason !== 'refusal');
      if (!goesOn || reminders++ >= REMINDERS)
        return this.report ?? desk.draft ?? this.reportFromWords(stopReason, tools.used);
      for (const note of notes.length > 0 ? notes : [REPORT_NOW]) told.add(note);
      text = joinSections(...notes, REPORT_NOW);
      conversation.remind(text);
    }
  }

  private async takeTurn(text: string, round: number, signal: AbortSignal): Promise<PromptResponse> {
    const { narration } = this;
    const { host } = this.context;
    let response: PromptResponse | undefined;
    host.onEvent({ kind: 'round', number: round });
    try {
      response = await this.session.prompt(text, signal);
    } finally {
      narration.endTurn();
      host.onEvent({ kind: 'request', usage: this.meter.afterTurn(response) });
    }
    await this.work.add(() => this.sweep());
    return response;
  }

  /** Some agents give their provider's error as a message. So words are a success only from one that has no `report`. */
  private reportFromWords(stopReason: PromptResponse['stopReason'], couldReport: boolean): Promise<Report> {
    const words = this.narration.lastWords;
    const worked = this.conversation.entries.some((entry) => entry.kind === 'tool-result' && entry.ok);
    const finished = stopReason === 'end_turn';
    const why = finished
      ? 'It never called report, so its last message stands for one.'
      : `It stopped early (${stopReason}).`;
    this.conversation.tellUser(why);
    const status =
      stopReason === 'refusal' ? 'failed' : finished && worked && !couldReport ? 'success' : 'partial';
    return this.desk.check({ status, summary: words || (worked || !finished ? why : '') });
  }

  private async allows({ toolCall }: RequestPermissionRequest): Promise<boolean> {
    const call = this.narration.follow(toolCall, { asking: true });
    const refusal = await refusalOf(call, this.context, this.stage).catch(messageOf);
    if (refusal === undefined) return true;
    this.narration.conclude(toolCall.toolCallId, { ok: false, declined: true, text: refusal });
    this.untold.push(`Deputy refused "${cutEnd(call.command ?? call.title, 200)}". ${refusal}`);
    return false;
  }

  private async sweep(): Promise<boolean> {
    const warnings = warningsOf(await this.stage.sweep());
    this.untold.push(...warnings.map((warning) => warning.replace(/^It /, 'You ')));
    return warnings.length > 0;
  }

  private async serve(name: string, input: unknown): Promise<ToolOutput> {
    const callId = this.narration.begin(name, input);
    const output = await this.work
      .add(() => this.answer(name, input))
      .catch((error: unknown): ToolOutput => ({ ok: false, text: messageOf(error) }));
    this.narration.end(callId, output);
    return {
      ...output,
      text: joinSections(...this.untold.splice(0), cutEnd(output.text, LIMITS.toolResultCharacters)),
    };
  }

  private async answer(name: string, input: unknown): Promise<ToolOutput> {
    this.context.host.signal.throwIfAborted();
    // Findings and checks are judged on the files as they would be merged.
    const strayed = await this.sweep();
    if (name !== REPORT) {
      const tool = this.tools.get(name);
      if (!tool) return { ok: false, text: whyNotOffered(name, this.tools) };
      return this.stage.interlude(() => tool.call(input, this.context));
    }
    if (strayed) return { ok: false, text: 'Not accepted yet. Take that into account, then report again.' };
    const received = await this.desk.receive(input, true);
    if ('status' in received) this.report = received;
    return receiptFor(received);
  }
}
