import { randomUUID } from 'node:crypto';
import { mkdir, readFile, rename, writeFile } from 'node:fs/promises';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import * as z from 'zod';
import { parseJson } from './journal-lines';

const sharedSchema = z.object({
  /** Where the editor remembers approvals. */
  userDir: z.string(),
  /** The user's own values, by their full keys. Keys to providers are not settings, and never come here. */
  settings: z.record(z.string(), z.unknown()),
});

/** What the editor passes on to the command line. */
export type EditorShare = z.infer<typeof sharedSchema>;

/** The user's folder for the command line. It lies outside every repository, and no sandbox can write it. */
export function deputyHome(): string {
  const { DEPUTY_HOME, XDG_CONFIG_HOME } = process.env;
  return resolve(DEPUTY_HOME || join(XDG_CONFIG_HOME || join(homedir(), '.config'), 'deputy'));
}

export function editorShareFile(): string {
  return join(deputyHome(), 'editor.json');
}

export async function readEditorShare(): Promise<EditorShare | undefined> {
  return sharedSchema.safeParse(parseJson(await readFile(editorShareFile(), 'utf8').catch(() => ''))).data;
}

export async function writeEditorShare(share: EditorShare): Promise<void> {
  if (JSON.stringify(await readEditorShare()) === JSON.stringify(share)) return;
  const draft = `${editorShareFile()}.${randomUUID()}`;
  await mkdir(deputyHome(), { recursive: true });
  await writeFile(draft, `${JSON.stringify(share, undefined, 2)}\n`, { mode: 0o600 });
  await rename(draft, editorShareFile());
}
