import type { Settings } from '../../contract/settings';
import type { Report } from '../definition/definition';
import { FALLBACK_STRATEGIES, type Policy } from '../definition/policy';
import { bareWord, isScalar } from '../definition/spelling';
import { readCount, readFlag } from './field-reader';
import type { Field } from './fields';

export const MOST_SECONDS = 86_400;

export interface StatedPath {
  path: string;
  /** Only the user's own settings may point outside the repository. */
  trusted: boolean;
  /** Reports where the path was written. */
  refuse(message: string): void;
}

export type StatedPolicy = Omit<Policy, 'logPath'> & { logPath?: StatedPath; registryPath?: StatedPath };

/** Joins the root file's `agent_delegation` blocks with the settings, which win. */
export function readPolicy(
  blocks: Field[],
  settings: Settings,
  report: { file: Report; settings: Report },
): StatedPolicy {
  const fromFile = readBlocks(blocks, report.file);
  const { delegation, fromWorkspace } = settings;
  const pathOf = (name: 'logPath' | 'registryPath'): StatedPath | undefined => {
    const path = delegation[name]?.trim();
    const refuse = (message: string): void =>
      report.settings('error', 1, `deputy.delegation.${name}: ${message}`);
    return path ? { path, trusted: !fromWorkspace[name], refuse } : fromFile[name];
  };
  return {
    logPath: pathOf('logPath'),
    registryPath: pathOf('registryPath'),
    defaultTimeout: delegation.defaultTimeout ?? fromFile.defaultTimeout,
    requireConfirmation: delegation.requireConfirmation ?? fromFile.requireConfirmation,
    fallbackStrategy: delegation.fallbackStrategy ?? fromFile.fallbackStrategy,
  };
}

function readBlocks(blocks: Field[], report: Report): StatedPolicy {
  const policy: StatedPolicy = { requireConfirmation: false, fallbackStrategy: 'best_effort' };
  for (const field of blocks.flatMap((block) => block.children)) {
    const { key, line, value } = field;
    const text = isScalar(value) ? String(value).trim() : '';
    const path = text
      ? { path: text, trusted: false, refuse: (why: string) => report('error', line, why) }
      : undefined;
    switch (bareWord(key)) {
      case 'logpath':
        policy.logPath = path;
        break;
      case 'registrypath':
        policy.registryPath = path;
        break;
      case 'defaulttimeout':
        policy.defaultTimeout = readCount(field, 1, MOST_SECONDS, report);
        break;
      case 'requireconfirmation':
        policy.requireConfirmation ||= readFlag(field, true, report);
        break;
      case 'fallbackstrategy': {
        const strategy = FALLBACK_STRATEGIES.find((each) => bareWord(each) === bareWord(text));
        if (!strategy)
          report('warning', line, `"${key}" must be best_effort, ask or fail. It is taken as ask.`);
        policy.fallbackStrategy = strategy ?? 'ask';
        break;
      }
      default:
        report(
          'warning',
          line,
          `"${key}" is not one of registry_path, log_path, default_timeout, require_confirmation and fallback_strategy. It is ignored.`,
        );
    }
  }
  const lost = blocks.find((block) => block.unreadable ?? (isScalar(block.value) || undefined));
  if (!lost) return policy;
  const why = lost.unreadable ?? 'Expected keys below it';
  report(
    'error',
    lost.line,
    `"${lost.key}" cannot be read. ${why}. Deputy asks before each hand-over until this is mended.`,
  );
  return { ...policy, requireConfirmation: true, fallbackStrategy: 'ask' };
}
