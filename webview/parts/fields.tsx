import type { ComponentChildren, JSX } from 'preact';
import type { Action } from '../../src/panel/protocol/actions';
import { recall, useRemembered } from '../memory';
import { IconButton } from './icon';
import { useAction } from './offers';

export const SUBMIT_KEYS = navigator.userAgent.includes('Mac') ? '⌘Enter' : 'Ctrl+Enter';

interface TextProps {
  label: string;
  value: string;
  placeholder?: string;
  onInput(value: string): void;
  onSubmit?(): void;
}

export function TextArea({ label, value, placeholder, onInput, onSubmit }: TextProps): JSX.Element {
  const submitOnKeys = (event: KeyboardEvent): void => {
    if (event.key !== 'Enter' || !(event.ctrlKey || event.metaKey)) return;
    event.preventDefault();
    onSubmit?.();
  };
  return (
    <textarea
      aria-label={label}
      placeholder={placeholder}
      value={value}
      onInput={(event) => onInput(event.currentTarget.value)}
      onKeyDown={submitOnKeys}
    />
  );
}

export function TextField({ label, value, placeholder, onInput, onSubmit }: TextProps): JSX.Element {
  return (
    <input
      type="text"
      spellcheck={false}
      aria-label={label}
      placeholder={placeholder}
      value={value}
      onInput={(event) => onInput(event.currentTarget.value)}
      onKeyDown={(event) => event.key === 'Enter' && !event.isComposing && onSubmit?.()}
    />
  );
}

interface SelectProps<Value> {
  label: string;
  value: Value;
  options: { value: Value; text: string; title?: string }[];
  onChange(value: Value): void;
}

export function Select<Value extends string>({
  label,
  value,
  options,
  onChange,
}: SelectProps<Value>): JSX.Element {
  return (
    <select
      aria-label={label}
      title={label}
      value={value}
      onChange={(event) => onChange(event.currentTarget.value as Value)}
    >
      {options.map((option) => (
        <option key={option.value} value={option.value} title={option.title}>
          {option.text}
        </option>
      ))}
    </select>
  );
}

export function Labelled({ text, children }: { text: string; children: ComponentChildren }): JSX.Element {
  return (
    <label class="labelled">
      <span class="hint">{text}</span>
      {children}
    </label>
  );
}

interface MessageBoxProps {
  /** Where the unsent text is remembered. */
  draft: string;
  label: string;
  placeholder: string;
  disabled?: string;
  action(text: string): Action;
}

/** The text stays until it has been accepted. */
export function MessageBox({ draft, label, placeholder, disabled, action }: MessageBoxProps): JSX.Element {
  const [text, setText] = useRemembered(draft, '');
  const [busy, run] = useAction();
  const obstacle = disabled ?? (text.trim() ? undefined : 'Write something first.');
  const send = async (): Promise<void> => {
    if (!obstacle && (await run(action(text))) && recall(draft, '') === text) setText(undefined);
  };
  return (
    <div class="message-box">
      <TextArea
        label={label}
        placeholder={disabled ?? `${placeholder} (${SUBMIT_KEYS})`}
        value={text}
        onInput={(value) => setText(value || undefined)}
        onSubmit={() => void send()}
      />
      <IconButton
        icon={busy ? 'loading codicon-modifier-spin' : 'send'}
        label="Send"
        disabled={obstacle}
        onClick={() => void send()}
      />
    </div>
  );
}
