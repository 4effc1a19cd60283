import { isDeepStrictEqual } from 'node:util';
import * as z from 'zod';
import { settingsSchema } from './settings';
import type { Settings } from './settings';

/** A setting's value in the user's own settings, and in the workspace's. */
export type Lookup = (key: string) => { user?: unknown; workspace?: unknown };

/** All that a repository may set. Every other setting bears on safety or on cost. */
const OPEN_TO_WORKSPACE =
  /^(maxParallel|verify\.commands|worktree\.setup|codingPolicy|agents|(agentSources|delegation|review)\..*|chat\.(enabled|verboseGuidance|guidanceInPrompt))$/;

/** A workspace may choose these values, and may not take them from a user who has. */
const STRICT: Record<string, unknown> = { codingPolicy: 'direct', 'delegation.requireConfirmation': true };

/** A mistyped restriction must not become the looser default. */
const WHEN_INVALID: Record<string, unknown> = {
  approvals: 'decline',
  sandbox: 'required',
  requestBudget: 1,
  costBudget: 0.01,
  'verify.automatic': false,
  ...STRICT,
};

export function openToWorkspace(key: string): boolean {
  return OPEN_TO_WORKSPACE.test(key);
}

/** Each setting's key, without `deputy.`, and its schema. */
export const SETTINGS: [key: string, schema: z.ZodType][] = Object.entries(settingsSchema.shape).flatMap(
  ([name, schema]): [string, z.ZodType][] =>
    schema instanceof z.ZodPrefault
      ? Object.entries(schema.unwrap().shape).map(([key, inner]) => [`${name}.${key}`, inner])
      : [[name, schema]],
);

/** A value that is not valid is reported, and spoils no other. */
export function readSettings(lookup: Lookup): { settings: Settings; problems: string[] } {
  const problems: string[] = [];
  const values: Record<string, unknown> = {};
  const fromWorkspace = new Set<string>();
  for (const [key, schema] of SETTINGS) {
    const { user, workspace } = lookup(key);
    const userInsists = key in STRICT && user === STRICT[key];
    // A value that the user has set too needs no approval.
    const differs = workspace !== undefined && !isDeepStrictEqual(workspace, user);
    if (openToWorkspace(key) && differs && !userInsists) fromWorkspace.add(key);
    let value: unknown = (fromWorkspace.has(key) ? workspace : user) ?? undefined;
    const issue = schema.safeParse(value).error?.issues[0];
    if (issue) {
      value = WHEN_INVALID[key] ?? (schema.safeParse(user).success ? user : undefined);
      const where = issue.path.length > 0 ? ` at ${z.core.toDotPath(issue.path)}` : '';
      const instead = JSON.stringify(schema.parse(value) ?? null);
      problems.push(
        `The setting deputy.${key} is not valid${where}, so ${instead} is used. ${issue.message}.`,
      );
    }
    const [group = key, name] = key.split('.');
    values[group] = name ? { ...(values[group] as object), [name]: value } : value;
  }
  const settings = {
    ...settingsSchema.parse(values),
    fromWorkspace: {
      checks: fromWorkspace.has('verify.commands'),
      setup: fromWorkspace.has('worktree.setup'),
      agents: fromWorkspace.has('agents'),
      logPath: fromWorkspace.has('delegation.logPath'),
      registryPath: fromWorkspace.has('delegation.registryPath'),
    },
  };
  return { settings, problems };
}
