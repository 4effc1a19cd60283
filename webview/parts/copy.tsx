import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import { ask } from '../store';
import { IconButton } from './icon';

const CONFIRMATION_MS = 1_500;

export function CopyButton({ text, label }: { text: string; label: string }): JSX.Element {
  const [copied, setCopied] = useState(false);
  const copy = async (): Promise<void> => {
    setCopied(!(await ask({ kind: 'copy', text })).refused);
    setTimeout(() => setCopied(false), CONFIRMATION_MS);
  };
  return <IconButton icon={copied ? 'check' : 'copy'} label={label} onClick={() => void copy()} />;
}
