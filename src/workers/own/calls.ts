import { abortable } from '../../contract/abortable';
import { codeOf, DeputyError, messageOf } from '../../contract/errors';
import { LIMITS } from '../../contract/limits';
import { notJson } from '../../models/input-schema';
import type { ToolCall } from '../../models/model';
import { cutEnd } from '../cut';
import type { Repetition } from './repetition';
import { requestScope } from './tools/request-scope';
import type { Tool, ToolContext, ToolOutput } from './tools/tool';
import { whyNotOffered } from './tools/toolset';

/** Runs the calls of one turn. Every failure but a broken workspace becomes a result that the model can read. */
export class CallRunner {
  constructor(
    private readonly tools: Map<string, Tool>,
    private readonly context: ToolContext,
    private readonly repetition: Repetition,
  ) {}

  /** Neighbouring calls that change nothing run together; the rest keep their order. */
  async run(
    calls: ToolCall[],
    round: number,
    onOutput: (call: ToolCall, output: ToolOutput) => void,
  ): Promise<void> {
    const { signal } = this.context.host;
    for (const batch of this.batchesOf(calls)) {
      signal.throwIfAborted();
      const outputs = Promise.all(
        batch.map(async (call) => ({ call, output: await this.runOne(call, round) })),
      );
      // A stop waits for a write, or the file could change after the task's result has been captured.
      const writes = batch.some(({ name }) => this.tools.get(name)?.toolClass === 'write');
      for (const { call, output } of await (writes ? outputs : abortable(outputs, signal)))
        onOutput(call, output);
    }
  }

  private batchesOf(calls: ToolCall[]): ToolCall[][] {
    const batches: ToolCall[][] = [];
    let open: ToolCall[] | undefined;
    for (const call of calls) {
      const toolClass = this.tools.get(call.name)?.toolClass;
      const together = toolClass === 'read' || toolClass === 'delegate';
      if (!together || !open) batches.push((open = []));
      open.push(call);
      if (!together) open = undefined;
    }
    return batches;
  }

  private async runOne(call: ToolCall, round: number): Promise<ToolOutput> {
    const tool = this.tools.get(call.name);
    const commandsBefore = this.context.did.ran.length;
    const output = await this.outputOf(call);
    const { ok, text } = output;

    const mayHaveChanged =
      (ok && tool?.toolClass === 'write') || this.context.did.ran.length > commandsBefore;
    if (mayHaveChanged) this.repetition.reset();
    const warning = mayHaveChanged ? undefined : this.repetition.count(call, round);
    const shown = cutEnd(text, LIMITS.toolResultCharacters, 'Ask for less at a time.') || 'Done.';
    return { ...output, text: warning ? `${shown}\n\n${warning}` : shown };
  }

  private async outputOf({ name, input, rawInput }: ToolCall): Promise<ToolOutput> {
    const { assignment, host } = this.context;
    const tool = this.tools.get(name);
    if (!tool) return { ok: false, text: whyNotOffered(name, this.tools) };
    if (rawInput !== undefined) return { ok: false, text: notJson(rawInput) };
    // What a command wrote before the scope was granted would become part of the result unseen.
    const awaitsScope = assignment.tools.includes('write') && host.workspace.scope.patterns.length === 0;
    if (awaitsScope && tool !== requestScope && ['write', 'exec'].includes(tool.toolClass)) {
      return { ok: false, text: 'Not run: you have no scope yet. Ask for one with request_scope.' };
    }
    return tool.call(input, this.context).catch(failedOutput);
  }
}

function failedOutput(error: unknown): ToolOutput {
  if (codeOf(error) === 'storage') throw error;
  const text =
    error instanceof DeputyError ? error.message : `It failed: ${messageOf(error)}\nTry another way.`;
  return { ok: false, text };
}
