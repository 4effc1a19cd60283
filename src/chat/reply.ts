import type { CheckedFinding } from '../contract/task';

/** The chat's answer as it is written. */
export interface Reply {
  /** One block. */
  markdown(text: string): void;
  progress(text: string): void;
  /** A link to a finding's line. */
  location(finding: CheckedFinding): void;
  button(title: string, command: string, ...args: unknown[]): void;
}
