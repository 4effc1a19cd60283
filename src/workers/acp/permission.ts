import { DeputyError } from '../../contract/errors';
import type { ToolClass } from '../../contract/agent';
import { isInside } from '../../shell/environment';
import type { ToolContext } from '../own/tools/tool';
import { shortPath, type Call } from './calls';
import type { Stage } from './stage';

const CLASSES: Record<string, ToolClass> = {
  read_file: 'read',
  search: 'read',
  edit_file: 'write',
  delete_file: 'write',
  move_file: 'write',
  run_command: 'exec',
  web_fetch: 'web',
};

const DECLINED = 'It was declined. Carry on without it, and say so in your report.';

/** Why a runner may not make a call, if it may not. It gets what one of Deputy's own children would. */
export async function refusalOf(call: Call, context: ToolContext, stage: Stage): Promise<string | undefined> {
  const { assignment, host } = context;
  const { tool, title, paths, command, url, served } = call;
  if (served) return undefined;
  const ask = async (kind: 'url' | 'tool', subject: string): Promise<string | undefined> =>
    (await host.approve({ kind, subject })) ? undefined : DECLINED;
  const toolClass = CLASSES[tool];
  if (!toolClass) return ask('tool', [title, ...paths].join('\n'));
  if (stage.apart) return "The task's files are not in your folder. Use Deputy's tools.";

  const files = paths.filter((path) => !isInside(stage.tempDir, path));
  if (paths.length > 0 && files.length === 0 && toolClass !== 'exec' && toolClass !== 'web') return undefined;
  if (!assignment.tools.includes(toolClass) || assignment.removedTools.includes(tool))
    return `${tool} is not available in this task. If the task cannot be done without it, report that in \`needs\`.`;
  const awaitsScope = assignment.tools.includes('write') && host.workspace.scope.patterns.length === 0;
  if (awaitsScope && (toolClass === 'write' || toolClass === 'exec'))
    return 'You have no scope yet. Ask for one with request_scope.';

  if (toolClass === 'exec') return stage.approveCommand(command ?? title);
  if (toolClass === 'web') return ask('url', url ?? title);
  if (toolClass === 'read') {
    const outside = files.filter((path) => !isInside(stage.folder, path));
    return outside.length > 0 ? ask('tool', `Read ${outside.join(', ')}`) : undefined;
  }
  if (files.length === 0) return ask('tool', title);
  try {
    // Deputy's own edits begin with this, and it refuses a path outside the scope or the worktree.
    for (const path of files) await host.workspace.readForEdit(shortPath(stage.folder, path));
    return undefined;
  } catch (error) {
    if (error instanceof DeputyError) return error.message;
    throw error;
  }
}
