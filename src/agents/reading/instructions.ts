import { posix } from 'node:path';
import { LIMITS } from '../../contract/limits';
import { readAgentFile, ROOT_FILE } from './agent-file';

export interface Instruction {
  path: string;
  text: string;
}

const IN_ANY_FOLDER = [ROOT_FILE, 'AGENTS.md', 'CLAUDE.md'];
const IN_ROOT = [...IN_ANY_FOLDER, '.github/copilot-instructions.md'];

/** Hands one child the instructions of the folders that it works in, each once. */
export class ProjectInstructions {
  private readonly asked = new Set<string>();
  private readonly given = new Set<string>();

  constructor(private readonly read: (folderPath: string) => Promise<string | undefined>) {}

  /** Takes files, folders or scope patterns. The root's come first, and the innermost last. */
  async forPaths(paths: string[]): Promise<Instruction[]> {
    const folders = [...new Set(paths.flatMap(foldersOf))].sort(
      (a, b) => a.split('/').length - b.split('/').length,
    );
    const files = [
      ...IN_ROOT,
      ...folders.flatMap((folder) => IN_ANY_FOLDER.map((name) => `${folder}/${name}`)),
    ];
    const fresh = files.filter((path) => !this.asked.has(path) && this.asked.add(path));
    const found = await Promise.all(fresh.map(async (path) => ({ path, text: await this.textOf(path) })));
    // CLAUDE.md is often a copy of AGENTS.md, or a link to it.
    return found.filter(({ path, text }) => {
      const key = `${posix.dirname(path)}\n${text}`;
      return text !== '' && !this.given.has(key) && this.given.add(key);
    });
  }

  private async textOf(path: string): Promise<string> {
    const whole = await this.read(path).catch(() => undefined);
    if (whole === undefined || whole.includes('\0')) return '';
    const text = whole.slice(0, LIMITS.agentFileBytes).replace(/\r\n?/g, '\n').trim();
    const isAgent = posix.basename(path) === ROOT_FILE && readAgentFile(path, 'agentMd', { text }).entry;
    if (isAgent) return path === ROOT_FILE ? cut(isAgent.agent.instructions, path) : '';
    return cut(text, path);
  }
}

function cut(text: string, path: string): string {
  const most = LIMITS.toolResultCharacters;
  return text.length > most
    ? `${text.slice(0, most)}\n[Cut at ${most} characters. Read ${path} for the rest.]`
    : text;
}

/** A path may itself be a folder, so it counts among them. */
function foldersOf(path: string): string[] {
  const names = posix.normalize(path.replaceAll('\\', '/')).split('/');
  if (names[0] === '..' || names[0] === '') return [];
  const end = names.findIndex((name) => /[*?{]/.test(name) || name === '' || name === '.');
  return (end < 0 ? names : names.slice(0, end)).map((_, index) => names.slice(0, index + 1).join('/'));
}
