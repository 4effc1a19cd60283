// The toolkit is archived, so this is the only module that knows of it.
import {
  provideVSCodeDesignSystem,
  vsCodeBadge,
  vsCodeButton,
  vsCodeCheckbox,
} from '@vscode/webview-ui-toolkit';
import { h } from 'preact';
import type { ComponentChildren, VNode } from 'preact';

provideVSCodeDesignSystem().register(vsCodeBadge(), vsCodeButton(), vsCodeCheckbox());

function element(tag: string, properties: object, children: ComponentChildren): VNode {
  return h(tag, { ...properties }, children) as VNode;
}

interface ButtonProps {
  primary?: boolean;
  disabled?: boolean;
  title?: string;
  onClick(): void;
  children: ComponentChildren;
}

export function Button({ primary, disabled = false, title, onClick, children }: ButtonProps): VNode {
  const appearance = primary ? 'primary' : 'secondary';
  return element(
    'vscode-button',
    { appearance, disabled, title, onClick: () => disabled || onClick() },
    children,
  );
}

interface CheckboxProps {
  checked: boolean;
  /** For a box with no text beside it. */
  label?: string;
  onChange(checked: boolean): void;
  children?: ComponentChildren;
}

export function Checkbox({ checked, label, onChange, children }: CheckboxProps): VNode {
  // The element also reports the changes that were made to it from here.
  const report = (event: { target: { checked: boolean } }): void => {
    if (event.target.checked !== checked) onChange(event.target.checked);
  };
  const properties = { checked, onChange: report };
  return element('vscode-checkbox', properties, children ?? <span class="unseen">{label}</span>);
}

export function Badge({ children }: { children: ComponentChildren }): VNode {
  return element('vscode-badge', {}, children);
}
