import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { parse, printParseErrorCode } from 'jsonc-parser';
import type { ParseError } from 'jsonc-parser';
import { DeputyError, codeOf, messageOf } from '../contract/errors';
import { readSettings } from '../contract/read-settings';
import type { Settings } from '../contract/settings';
import { deputyHome, readEditorShare } from '../store/home';

type Values = Record<string, unknown>;

export interface LoadedSettings {
  settings: Settings;
  problems: string[];
  connectedModels: unknown;
  /** Where approvals are remembered. */
  userDir: string;
}

export function ownSettingsFile(): string {
  return join(deputyHome(), 'settings.json');
}

function isObject(value: unknown): value is Values {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** A file that cannot be read is refused, since what it restricts would otherwise fall back to looser defaults. */
async function readValues(file: string): Promise<Values> {
  const refuse = (why: string): never => {
    throw new DeputyError('invalid-request', `${file} cannot be read: ${why}. Mend it, and try again.`);
  };
  const bytes = await readFile(file).catch((error: unknown) =>
    ['ENOENT', 'ENOTDIR'].includes(codeOf(error) ?? '') ? undefined : refuse(messageOf(error)),
  );
  const text = new TextDecoder().decode(bytes);
  const errors: ParseError[] = [];
  const values: unknown = parse(text, errors, { allowTrailingComma: true, allowEmptyContent: true }) ?? {};
  if (errors[0]) {
    const line = text.slice(0, errors[0].offset).split('\n').length;
    refuse(`line ${line} is not JSON in UTF-8 (${printParseErrorCode(errors[0].error)})`);
  }
  return isObject(values) ? values : refuse('it must hold one JSON object');
}

/** As in the editor, `"a.b": 1` and `"a": {"b": 1}` mean the same. */
function valueAt(values: unknown, key: string): unknown {
  if (!isObject(values)) return undefined;
  if (Object.hasOwn(values, key)) return values[key];
  return Object.entries(values)
    .filter(([name]) => key.startsWith(`${name}.`))
    .map(([name, inner]) => valueAt(inner, key.slice(name.length + 1)))
    .find((value) => value !== undefined);
}

/** The user's values come from the command's own file, else from what the editor shared. */
export async function loadSettings(folder: string): Promise<LoadedSettings> {
  const [own, editor, workspace] = await Promise.all([
    readValues(ownSettingsFile()),
    readEditorShare(),
    readValues(join(folder, '.vscode', 'settings.json')),
  ]);
  const user = (key: string): unknown =>
    valueAt(own, `deputy.${key}`) ?? valueAt(editor?.settings, `deputy.${key}`);
  return {
    ...readSettings((key) => ({ user: user(key), workspace: valueAt(workspace, `deputy.${key}`) })),
    connectedModels: user('connectedModels'),
    userDir: editor?.userDir ?? deputyHome(),
  };
}
