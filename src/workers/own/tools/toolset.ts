import { MAX_TOOLS } from '../../../models/model';
import type { Assignment, ChildHost } from '../../worker';
import { delegate } from './delegate';
import { deleteFile } from './delete-file';
import { editFile } from './edit-file';
import { externalTool } from './external';
import { gitRead } from './git-read';
import { listFiles } from './list-files';
import { moveFile } from './move-file';
import { readFile } from './read-file';
import { REPORT } from './report';
import { requestScope } from './request-scope';
import { runChecks } from './run-checks';
import { runCommand } from './run-command';
import { search } from './search';
import type { Tool } from './tool';
import { webFetch } from './web-fetch';
import { webSearch } from './web-search';
import { writeFile } from './write-file';

const OWN_TOOLS = [
  readFile,
  listFiles,
  search,
  gitRead,
  editFile,
  writeFile,
  moveFile,
  deleteFile,
  requestScope,
  runCommand,
  runChecks,
  webFetch,
  webSearch,
  delegate,
];

/** The tools that a child may call besides `report`, by name. */
export function toolsFor({ tools, removedTools }: Assignment, host: ChildHost): Map<string, Tool> {
  // An agent file that takes commands away by name has not given leave to run the checks.
  const mayCheck = host.runChecks && !removedTools.includes(runCommand.name);
  const unusable = [!host.searchTool && webSearch, !mayCheck && runChecks];
  const granted = OWN_TOOLS.filter((tool) => tools.includes(tool.toolClass) && !unusable.includes(tool));
  const ownNames = new Set([REPORT, ...OWN_TOOLS.map(({ name }) => name)]);
  const external = host.externalTools
    .map(externalTool)
    .map((tool) => (ownNames.has(tool.name) ? { ...tool, name: `editor_${tool.name}` } : tool));
  const offered = [...granted, ...external].filter(({ name }) => !removedTools.includes(name));
  return new Map(offered.slice(0, MAX_TOOLS - 1).map((tool) => [tool.name, tool]));
}

export function whyNotOffered(name: string, offered: Map<string, Tool>): string {
  const known = OWN_TOOLS.some((tool) => tool.name === name);
  const cause = known
    ? `${name} is not available in this task`
    : `There is no tool called ${name.slice(0, 100)}`;
  const advice = known ? ' If the task cannot be done without it, report that in `needs`.' : '';
  return `${cause}. Use one of: ${[...offered.keys(), REPORT].join(', ')}.${advice}`;
}
