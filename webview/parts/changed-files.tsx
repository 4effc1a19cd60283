import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { ChangedFile } from '../../src/panel/protocol/pages';
import { count } from '../../src/contract/wording';
import { act, useStore } from '../store';
import { Icon } from './icon';
import { LinkButton } from './offers';

const FILES_AT_ONCE = 50;
const ICONS = { added: 'diff-added', modified: 'diff-modified', deleted: 'diff-removed' } as const;

export function LinesChanged({ added, removed }: { added: number; removed: number }): JSX.Element {
  return (
    <span class="lines" title={`${count(added, 'line')} added, ${removed} removed`}>
      <span class="added">+{added}</span> <span class="removed">−{removed}</span>
    </span>
  );
}

/** `by` names its task, where several have changed the file. */
function FileLine({ file, by }: { file: ChangedFile; by?: string }): JSX.Element {
  const slash = file.path.lastIndexOf('/');
  return (
    <button
      class="line"
      title={`${file.path} (${file.kind})`}
      onClick={() => void act({ kind: 'openDiff', id: file.task, path: file.path })}
    >
      <Icon name={`${ICONS[file.kind]} ${file.kind}`} />
      <span class="grow">
        {file.path.slice(slash + 1)} <span class="hint">{file.path.slice(0, Math.max(slash, 0))}</span>
      </span>
      {by && <span class="elapsed">{by}</span>}
      {file.binary ? <span class="hint">binary</span> : <LinesChanged {...file} />}
    </button>
  );
}

export function ChangedFiles({ files }: { files: ChangedFile[] }): JSX.Element | null {
  const [shown, setShown] = useState(FILES_AT_ONCE);
  const { tasks } = useStore().state;
  if (files.length === 0) return null;
  const isShared = ({ path, task }: ChangedFile): boolean =>
    files.some((other) => other.path === path && other.task !== task);
  const ids = [...new Set(files.map((file) => file.task))];
  return (
    <section aria-label="Changed files">
      <div class="section-title">
        <h2>{count(new Set(files.map((file) => file.path)).size, 'changed file')}</h2>
        <LinkButton label="Open Changes" action={{ kind: 'openChanges', ids }} />
      </div>
      {files.slice(0, shown).map((file) => (
        <FileLine
          key={`${file.task} ${file.path}`}
          file={file}
          by={isShared(file) ? tasks.get(file.task)?.name : undefined}
        />
      ))}
      {files.length > shown && (
        <button class="link" onClick={() => setShown(shown * 4)}>
          Show more
        </button>
      )}
    </section>
  );
}
