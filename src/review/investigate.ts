import { parseRequest } from '../contract/errors';
import { promptSchema } from '../contract/task';
import { label } from '../contract/wording';
import type { Engine } from '../tasks/engine';
import type { DelegateOptions } from '../tasks/start/admission';
import type { TaskRecord } from '../tasks/state/record';
import { cutMiddle } from '../workers/cut';
import { frameUntrusted } from '../workers/framing';

const EXCERPT_CHARACTERS = 20_000;

/** Paths are relative to the workspace folder, and lines count from 1. */
export type Lead =
  | { kind: 'question'; question: string; inputs?: string[] }
  | { kind: 'selection'; question: string; path: string; line: number; text: string }
  | { kind: 'diagnostic'; message: string; path: string; line: number; text: string }
  | { kind: 'command'; command: string; exitCode?: number; output?: string };

function excerpt(title: string, text: string): string {
  return frameUntrusted(title, cutMiddle(text, EXCERPT_CHARACTERS));
}

function assignmentOf(lead: Lead): { description: string; paragraphs: string[] } {
  switch (lead.kind) {
    case 'question':
    case 'selection': {
      const question = parseRequest(promptSchema, lead.question, 'The question');
      const code =
        lead.kind === 'selection' ? [excerpt(`${lead.path} from line ${lead.line}`, lead.text)] : [];
      return { description: question, paragraphs: [question, ...code] };
    }
    case 'diagnostic':
      return {
        description: `Investigate: ${lead.message}`,
        paragraphs: [
          `Investigate why the editor reports this problem at ${lead.path}:${lead.line}, and what would mend it.`,
          excerpt('The problem', lead.message),
          excerpt(`${lead.path} from line ${lead.line}`, lead.text),
        ],
      };
    case 'command': {
      const command = parseRequest(promptSchema, lead.command, 'The command');
      const exit = lead.exitCode === undefined ? '' : ` with exit code ${lead.exitCode}`;
      return {
        description: `Why does ${command} fail?`,
        paragraphs: [
          `Investigate why this command fails${exit}, and what would mend it. Run it to see the failure.`,
          excerpt('The command', command),
          ...(lead.output ? [excerpt('Its output', lead.output)] : []),
        ],
      };
    }
  }
}

export async function investigate(
  engine: Engine,
  lead: Lead,
  { model, ...options }: DelegateOptions & { model?: string } = {},
): Promise<TaskRecord> {
  const { description, paragraphs } = assignmentOf(lead);
  const closing =
    'Answer in your summary, and say what you saw and what you only suspect. Give the lines that the answer rests on as findings.';
  return engine.runs.delegate(
    {
      description: label(description),
      prompt: [...paragraphs, closing].join('\n\n'),
      agent: 'investigator',
      model,
      inputs: lead.kind === 'question' ? lead.inputs : undefined,
    },
    { origin: 'user', ...options },
  );
}
