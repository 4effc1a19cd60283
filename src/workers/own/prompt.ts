import { DeputyError } from '../../contract/errors';
import { LIMITS } from '../../contract/limits';
import { cutEnd, cutMiddle } from '../cut';
import { frameUntrusted } from '../framing';
import type { Assignment } from '../worker';
import { viewOf } from './file-view';
import { bullets, joinSections, section, type Line } from './sections';
import type { ToolContext } from './tools/tool';
import { toolsFor } from './tools/toolset';

const SMALLEST_ATTACHMENT = 400;
const OUTLINE_CHARACTERS = 4_000;
const REPEATED_TASK_CHARACTERS = 2_000;

function reachOf({ tools }: Assignment, scope: string[]): string {
  const collected = 'Your changes are collected for you; do not commit, stash or switch branches.';
  if (!tools.includes('write')) {
    return `This task is read-only.${tools.includes('exec') ? ' Whatever a command writes is thrown away when you finish, and only commands see it.' : ''}`;
  }
  return scope.length > 0
    ? `You work on a private copy, and may change only: ${scope.join(', ')}. ${collected}`
    : `You have no scope yet, so you can neither edit nor run commands. Read until you know every file that the task must change or create, tests included. Then ask for them all in one call of request_scope. Edits can follow it in the same round. ${collected}`;
}

function limitsOf({ assignment, host }: ToolContext): Line[] {
  const { tools, sandboxed, maxRounds, seconds } = assignment;
  const [shell, temporary] =
    process.platform === 'win32' ? ['cmd.exe', '%TEMP%'] : ['a POSIX shell', '$TMPDIR'];
  return [
    `You have ${maxRounds} rounds${seconds ? ` and ${seconds} s, not counting commands` : ''}. Report before the last round.`,
    reachOf(assignment, host.workspace.scope.patterns),
    tools.includes('exec') &&
      `Commands run in ${shell}${sandboxed ? ', in a sandbox that usually has no network' : ''}. Put scratch files in ${temporary}.`,
  ];
}

function checksText({ assignment, host }: ToolContext): string {
  const { tools, checks } = assignment;
  if (checks.length === 0 || !(tools.includes('write') || tools.includes('exec'))) return '';
  const lead = tools.includes('write')
    ? 'Your changes are merged only if these pass.'
    : 'The project is checked with these.';
  const advice = toolsFor(assignment, host).has('run_checks') ? ' run_checks runs them on your files.' : '';
  return `${lead}${advice}\n${bullets(checks)}`;
}

async function outlineText({ assignment, host }: ToolContext, room: number): Promise<string> {
  if (!toolsFor(assignment, host).has('list_files')) return '';
  const layout = await host.outline(Math.min(room / 2, OUTLINE_CHARACTERS));
  return frameUntrusted('Folders and files', layout);
}

function styleText({ commitSubjects }: Assignment): string {
  if (commitSubjects.length === 0) return '';
  return `Write the commitMessage of your report in the style of these.\n${frameUntrusted('The latest subjects', commitSubjects.join('\n'))}`;
}

function earlierAttemptText({ earlierAttempt }: Assignment, room: number): Line {
  if (!earlierAttempt) return undefined;
  const title = `An earlier attempt by ${earlierAttempt.agent} did not finish this. Any edits that it made are in place`;
  return frameUntrusted(title, cutEnd(earlierAttempt.ending, room));
}

/** A description is often just the start of the prompt, and a follow-up's is that of the task before it. */
function taskText({ description, prompt, history }: Assignment): string {
  const squeeze = (text: string): string => text.replace(/\s+|…$/g, '');
  const followsUp = history.some((entry) => entry.kind === 'prompt' && !entry.adds && entry.text !== prompt);
  return followsUp || squeeze(prompt).startsWith(squeeze(description))
    ? `# Task: ${prompt.trim()}`
    : section(`Task: ${description}`, prompt);
}

export function instructionsText(files: { path: string; text: string }[], room: number): string {
  const share = Math.floor(room / files.length);
  return joinSections(
    ...files.map(({ path, text }) =>
      section(`The project's instructions in ${path}`, cutEnd(text, share, 'Read the file for the rest.')),
    ),
  );
}

/** The job itself comes last, so that what precedes it is the same for sibling tasks. */
export async function assignmentText(
  context: ToolContext,
  room: number,
  { withOutline }: { withOutline: boolean },
): Promise<string> {
  const { assignment } = context;
  const { expectedOutput, acceptance, context: background } = assignment;
  const share = Math.floor(room / (background.length + (assignment.earlierAttempt ? 1 : 0)));
  const [outline, attachments] = await Promise.all([
    withOutline ? outlineText(context, room) : '',
    attachmentsText(context, room),
  ]);
  const reports = background.map(({ title, text }) => frameUntrusted(title, cutEnd(text, share)));
  return joinSections(
    section('The repository', outline),
    section('Checks', checksText(context)),
    section('Commits', styleText(assignment)),
    section('Your limits', bullets(limitsOf(context))),
    section('Background', joinSections(...reports, earlierAttemptText(assignment, share))),
    section('Attachments', attachments),
    taskText(assignment),
    section('Expected output', expectedOutput),
    section('Acceptance criteria, each to be addressed in your report', bullets(acceptance)),
  );
}

/** For an agent that still has its failed attempt before it. */
export function retryText(context: ToolContext, room: number): string {
  const { assignment } = context;
  return joinSections(
    earlierAttemptText(assignment, room),
    section('Your limits, counted afresh', bullets(limitsOf(context))),
    'Go on from where you got to, and do not repeat what failed. The task is the same.',
    cutMiddle(taskText(assignment), REPEATED_TASK_CHARACTERS),
  );
}

async function attachmentsText({ assignment, host, did }: ToolContext, room: number): Promise<string> {
  const characters = Math.min(Math.floor(room / assignment.inputs.length), LIMITS.toolResultCharacters);
  if (characters < SMALLEST_ATTACHMENT) return `Read these yourself:\n${bullets(assignment.inputs)}`;
  const texts: string[] = [];
  for (const path of assignment.inputs) {
    try {
      texts.push(frameUntrusted(path, viewOf(await host.workspace.read(path), { characters })));
      did.read.add(path);
    } catch (error) {
      if (!(error instanceof DeputyError)) throw error;
      texts.push(`${path} is not shown. ${error.message}`);
    }
  }
  return joinSections(...texts);
}
