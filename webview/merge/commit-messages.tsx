import type { JSX } from 'preact';
import type { MergeStep } from '../../src/panel/protocol/pages';
import { Disclosure } from '../parts/disclosure';
import { Labelled, TextArea } from '../parts/fields';
import { Icon } from '../parts/icon';

interface CommitMessagesProps {
  commits: MergeStep['commits'];
  onEdit(id: string, message: string): void;
}

export function CommitMessages({ commits, onEdit }: CommitMessagesProps): JSX.Element {
  const subjects = commits.map(({ message }) => message.split('\n', 1)[0]).join('; ');
  const summary = (
    <>
      <Icon name="git-commit" />
      <span class="grow hint" title={subjects}>
        Message: {subjects}
      </span>
    </>
  );
  return (
    <Disclosure summary={summary}>
      {commits.map(({ id, name, message }) => (
        <Labelled key={id} text={`Commit message for ${name}`}>
          <TextArea
            label={`Commit message for ${name}`}
            value={message}
            onInput={(typed) => onEdit(id, typed)}
          />
        </Labelled>
      ))}
    </Disclosure>
  );
}
