import { mkdir, stat } from 'node:fs/promises';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { keysFolder } from '../store/windows/seal';

const EDITORS = ['Code', 'Code - Insiders', 'Code - OSS', 'VSCodium', 'Cursor'];

/** Below the home folder. */
const CREDENTIALS = [
  ...['.ssh', '.gnupg', '.netrc', '.git-credentials', '.config/git/credentials', '.pgpass', '.my.cnf'],
  ...['.aws', '.azure', '.config/gcloud', '.kube', '.docker', '.oci', '.vault-token', '.config/rclone'],
  ...['.terraform.d/credentials.tfrc.json', '.config/gh', '.config/hub', '.config/glab-cli', '.config/op'],
  ...['.pypirc', '.cargo/credentials', '.cargo/credentials.toml', '.gem/credentials'],
  ...['.claude', '.claude.json', '.codex', '.config/github-copilot', '.cache/huggingface/token'],
  ...['.gemini', '.copilot', '.local/share/opencode'],
  ...['.password-store', '.local/share/keyrings', 'Library/Keychains', '.bash_history', '.zsh_history'],
  ...['.mozilla', '.config/google-chrome', '.config/chromium', 'Library/Cookies'],
  ...['Library/Application Support/Google/Chrome', 'Library/Application Support/Firefox'],
  ...['.config/code-server', '.local/share/code-server/User', '.vscode-server/data'],
  ...EDITORS.flatMap((editor) => [`.config/${editor}`, `Library/Application Support/${editor}`]),
];

/** These say where packages come from, often with a token. Only set-up may read them. */
const REGISTRY_SETTINGS = ['.npmrc', '.yarnrc.yml', '.m2/settings.xml', '.config/pypoetry/auth.toml'];

export interface Credentials {
  folders: string[];
  files: string[];
}

/** Those that exist for this user, but for a program's `own`. */
export async function findCredentials(installing: boolean, own: string[] = []): Promise<Credentials> {
  const paths = [...CREDENTIALS, ...(installing ? [] : REGISTRY_SETTINGS)]
    .map((name) => join(homedir(), name))
    .filter((path) => !own.includes(path));
  // Only a folder that exists can be hidden, and Deputy's key may be made while the command runs.
  await mkdir(keysFolder(), { recursive: true, mode: 0o700 }).catch(() => undefined);
  paths.push(keysFolder());
  const found = await Promise.all(paths.map((path) => stat(path).catch(() => undefined)));
  return {
    folders: paths.filter((_, index) => found[index]?.isDirectory()),
    files: paths.filter((_, index) => found[index]?.isFile()),
  };
}
