import type { JSX } from 'preact';
import type { Tone } from '../../src/panel/protocol/overview';

const TONE_ICONS: Record<Tone, string> = {
  good: 'pass',
  bad: 'error',
  warning: 'warning',
  busy: 'loading codicon-modifier-spin',
  asking: 'bell-dot',
  idle: 'circle-large-outline',
  merged: 'git-merge',
  muted: 'circle-slash',
};

export function Icon({ name }: { name: string }): JSX.Element {
  return <i class={`codicon codicon-${name}`} aria-hidden="true" />;
}

export function ToneIcon({ tone }: { tone: Tone }): JSX.Element {
  return <Icon name={`${TONE_ICONS[tone]} tone-${tone}`} />;
}

interface IconButtonProps {
  icon: string;
  label: string;
  /** Why it cannot be used. It stays focusable, so that the reason can be read. */
  disabled?: string;
  onClick(): void;
}

export function IconButton({ icon, label, disabled, onClick }: IconButtonProps): JSX.Element {
  return (
    <button
      class="icon-button"
      aria-label={label}
      aria-disabled={Boolean(disabled)}
      title={disabled ? `${label}: ${disabled}` : label}
      onClick={() => disabled || onClick()}
    >
      <Icon name={icon} />
    </button>
  );
}
