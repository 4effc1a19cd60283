import * as z from 'zod';
import { ANSWERS } from '../../contract/answers';
import { LIMITS } from '../../contract/limits';
import { rivalSchema } from '../../contract/rivals';

export const idSchema = z.string().min(1).max(500);
const ids = z.array(idSchema).min(1).max(LIMITS.unfinishedTasks);
/** The engine states the real limits, in its own words; this one only stops the absurd. */
const text = z.string().max(10 * LIMITS.promptCharacters);
const path = z.string().min(1).max(4096);

export const pageSchema = z.discriminatedUnion('kind', [
  z.object({ kind: z.literal('list') }),
  z.object({ kind: z.enum(['task', 'group', 'peer', 'rivals']), id: idSchema }),
  z.object({ kind: z.literal('merge'), ids }),
]);
export type Page = z.infer<typeof pageSchema>;

export const answerSchema = z.enum(ANSWERS);

/** A step as its form holds it: the scope is the text that was typed. */
export const stepDraftSchema = z.object({
  id: idSchema,
  description: text,
  prompt: text,
  route: z.enum(['delegate', 'direct', 'terminal', 'clarify']),
  agent: text,
  scope: text,
  after: z.array(idSchema),
  verify: text,
});
export type StepDraft = z.infer<typeof stepDraftSchema>;

const composed = {
  prompt: text,
  agent: idSchema.optional(),
  after: z.array(idSchema).max(100),
  /** The agent reads first, and then asks for its scope. */
  proposeScope: z.boolean().optional(),
};

const delegated = { ...composed, scope: text, model: idSchema.optional(), allowExternal: z.boolean() };
const contested = { ...delegated, rivals: z.array(rivalSchema).max(LIMITS.mostRivals) };

function action<Kind extends string, Shape extends z.ZodRawShape>(
  kind: Kind,
  shape: Shape,
): z.ZodObject<{ kind: z.ZodLiteral<Kind> } & Shape> {
  return z.object({ kind: z.literal(kind), ...shape });
}

/** All that the panel can ask of the editor itself, with or without a repository. */
export const editorActionSchema = z.discriminatedUnion('kind', [
  action('windowCommand', {
    command: z.enum([
      'openFolder',
      'manageTrust',
      'initRepository',
      'connectModel',
      'changeModel',
      'checkSetup',
      'getStarted',
      'showLog',
      'stopAll',
      'reviewChanges',
      'investigate',
      'sandboxSettings',
      'checkSettings',
      'budgetSettings',
    ]),
  }),
  action('taskCommand', {
    command: z.enum([
      'openWorktreeTerminal',
      'openWorktreeWindow',
      'exportMessages',
      'sendComments',
      'changeModel',
    ]),
    id: idSchema,
  }),
  action('openDiff', { id: idSchema, path }),
  action('openChanges', { ids }),
  action('openComparison', { from: idSchema, to: idSchema }),
  action('copy', { text }),
  action('showMarkdown', { text }),
]);
export type EditorAction = z.infer<typeof editorActionSchema>;

const mergeOptions = {
  ids,
  commit: z.boolean().optional(),
  confirmBranch: z.boolean().optional(),
  /** Commit messages, by task. */
  messages: z.record(idSchema, text).optional(),
  /** The unsaved files that are in the way, to be saved first. */
  save: z.array(path).optional(),
};

export const engineActionSchema = z.discriminatedUnion('kind', [
  /** With no scope, one is proposed. */
  action('preview', { ...composed, scope: text.optional() }),
  action('delegate', delegated),
  action('costOfAttempts', contested),
  action('compete', contested),
  action('rank', { ids }),
  action('answer', { question: idSchema, answer: answerSchema }),
  /** With neither, a request for a change lets a read-only task propose a scope. */
  action('followUp', {
    id: idSchema,
    prompt: text,
    scope: text.optional(),
    /** Given to a read-only task only if the prompt asks for a change. */
    scopeIfChange: text.optional(),
    proposeScope: z.boolean().optional(),
  }),
  action('send', { id: idSchema, prompt: text }),
  action('stop', { id: idSchema }),
  action('resume', { id: idSchema }),
  action('redo', { id: idSchema }),
  action('split', { id: idSchema }),
  action('takeOver', { id: idSchema }),
  action('discard', { id: idSchema, confirmed: z.boolean().optional() }),
  action('restore', { id: idSchema }),
  action('openFile', { path, line: z.number().int().optional() }),

  /** `id` is a task, a review or a plan. */
  action('export', { id: idSchema, copy: z.boolean().optional() }),

  action('continueSpending', {}),
  action('cleanUp', {}),

  action('verify', { ids, again: z.boolean().optional(), unsandboxed: z.boolean().optional() }),
  action('stopChecks', { ids }),
  action('verifyAndMerge', mergeOptions),
  action('merge', { ...mergeOptions, anyway: z.boolean().optional(), override: text.optional() }),
  action('sendFailureBack', { id: idSchema, ids }),
  action('takeCheckChanges', { ids }),
  action('followRename', { ids }),
  action('settleDeletions', { id: idSchema, choice: z.enum(['take', 'put-back']) }),
  action('openConflict', { ids }),
  action('settleConflict', { ids, path, stamp: idSchema, keep: z.enum(['mine', 'theirs', 'combined']) }),
  action('undoMerge', {}),
  action('adoptChecks', {}),

  action('plan', { objective: text }),
  action('saveStep', { group: idSchema, step: stepDraftSchema }),
  action('removeStep', { group: idSchema, step: idSchema }),
  action('approvePlan', { group: idSchema }),
  action('dismissPlan', { group: idSchema }),
  action('reopenPlan', { group: idSchema }),
  action('restoreStep', { group: idSchema }),
  action('openFinding', { source: idSchema, finding: idSchema }),
  action('completeStep', { group: idSchema, step: idSchema, answer: text }),
  action('offerCommand', { group: idSchema, step: idSchema }),

  /** `source` is a task or a review. */
  action('fix', {
    source: idSchema,
    findings: z.array(z.string()).min(1),
    after: z.array(idSchema).optional(),
  }),
  action('dismissFinding', { source: idSchema, finding: idSchema, undo: z.boolean().optional() }),
  action('challenge', { group: idSchema }),
  action('reviewAgain', { group: idSchema, fresh: z.boolean().optional() }),
  action('exportFindings', { source: idSchema }),
  action('messagePeer', { id: idSchema, text }),
]);
export type EngineAction = z.infer<typeof engineActionSchema>;

export const actionSchema = z.discriminatedUnion('kind', [
  editorActionSchema,
  engineActionSchema,
  action('show', { page: pageSchema }),
  action('loadOlder', {}),
  action('find', { query: z.string().max(1_000), limit: z.number().int().min(1) }),
  action('retry', {}),
]);
export type Action = z.infer<typeof actionSchema>;

/** A button. The host decides which there are, so that those rules are tested without a browser. */
export const offerSchema = z.object({
  label: z.string(),
  action: actionSchema,
  primary: z.boolean().optional(),
  icon: z.string().optional(),
  hint: z.string().optional(),
  /** Why it cannot be used now. */
  disabled: z.string().optional(),
});
export type Offer = z.infer<typeof offerSchema>;
