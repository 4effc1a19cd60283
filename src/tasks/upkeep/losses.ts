import { readdir } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { LIMITS } from '../../contract/limits';
import { listPins } from '../../git/core/refs';
import type { Uses } from '../parts/parts';
import { journalFile } from '../state/ledger';

const NAMED = 5;

function some(names: string[]): string {
  return names.slice(0, NAMED).join(', ') + (names.length > NAMED ? ` and ${names.length - NAMED} more` : '');
}

/** Says what a journal that ends too early has lost, judging by the transcripts and pins that outlived it. */
export async function accountOfCut(parts: Uses<'ledger' | 'repository'>): Promise<string | undefined> {
  const { ledger, repository } = parts;
  if (!ledger.cut) return undefined;
  const { kept, had } = ledger.cut;
  const folder = join(repository.stateDir, 'transcripts');
  const [transcripts, pins] = await Promise.all([readdir(folder).catch(() => []), listPins(repository)]);
  const { tasks } = await ledger.replay();
  const results = pins.flatMap((pin) => /^tasks\/([^/]+)\/result$/.exec(pin)?.[1] ?? []);
  const spoken = transcripts
    .filter((name) => name.endsWith('.jsonl'))
    .map((name) => basename(name, '.jsonl'));
  const lost = [...new Set([...spoken, ...results])].filter((id) => !tasks.has(id));

  const file = journalFile(repository.stateDir);
  if (had <= kept && lost.length === 0) {
    return `The last record in ${file} was cut short and is ignored. No task is missing.`;
  }
  const refs = results.filter((id) => lost.includes(id)).map((id) => `refs/deputy/tasks/${id}/result`);
  return [
    `${file} was cut short: it has ${kept} records${had > kept ? ` of at least ${had}` : ''}.`,
    'Later results, verdicts and merges are forgotten, so a task may show an earlier state. Your files are untouched.',
    lost.length > 0 &&
      `${lost.length === 1 ? '1 task is' : `${lost.length} tasks are`} gone: ${some(lost)}. Transcripts are in ${folder}.`,
    refs.length > 0 && `Changes are kept for up to ${LIMITS.restoreDays} days in ${some(refs)}.`,
  ]
    .filter(Boolean)
    .join(' ');
}
