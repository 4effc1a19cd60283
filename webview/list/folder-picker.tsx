import type { JSX } from 'preact';
import type { WindowView } from '../../src/panel/protocol/overview';
import { Select } from '../parts/fields';
import { Icon } from '../parts/icon';
import { openFolder } from '../store';

export function FolderPicker({ window }: { window?: WindowView }): JSX.Element | null {
  if (!window || window.folders.length < 2) return null;
  const options = window.folders.map(({ path, name, waiting }) => ({
    value: path,
    text: waiting > 0 ? `${name} (${waiting} waiting)` : name,
  }));
  const elsewhere = window.folders.filter(({ path, waiting }) => waiting > 0 && path !== window.folder);
  return (
    <div class="folders">
      <div class="field-row">
        <Icon name="root-folder" />
        <Select label="Folder" value={window.folder ?? ''} options={options} onChange={openFolder} />
      </div>
      {elsewhere.map(({ path, name, waiting }) => (
        <button key={path} class="link" onClick={() => openFolder(path)}>
          {waiting} waiting for you in {name}
        </button>
      ))}
    </div>
  );
}
