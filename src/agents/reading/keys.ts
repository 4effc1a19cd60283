import { bareWord } from '../definition/spelling';

/** Each thing that a definition can say, with the keys that say it in the formats people use. */
const SPELLINGS = {
  id: 'id',
  name: 'name display_name agent_name',
  description: 'description when_to_use',
  instructions: 'instructions system_prompt',
  model: 'model models',
  runner: 'runner',
  parameters: 'parameters model_options',
  capabilities: 'capabilities',
  domains: 'domains domain',
  skills: 'skills skill',
  tools: 'tools tool allowed_tools tools_allowed available_tools',
  deniedTools: 'disallowed_tools denied_tools restricted_tools forbidden_tools excluded_tools blocked_tools',
  limitations: 'limitations limitation',
  readOnly: 'read_only',
  permissions: 'permissions permission',
  permissionMode: 'permission_mode',
  maxComplexity: 'max_complexity',
  maxRounds: 'max_turns max_rounds max_iterations',
  delegation: 'delegation',
  enabled: 'enabled',
  autoDelegate: 'auto_delegate',
  notifyUser: 'notify_user',
  targets: 'allowed_targets agents delegates_to can_delegate_to',
  timeout: 'timeout_seconds',
  maxRetries: 'max_retries',
  approvals: 'sub_agent_approvals',
  allowLlmSelection: 'allow_llm_selection',
  policy: 'agent_delegation',
  group: 'agent constraints integration',
  neverRun: 'hooks mcp_servers',
  ignored: 'color version author tags type category metadata priority handoffs target argument_hint source',
} as const;

export type Meaning = keyof typeof SPELLINGS;

const MEANINGS = new Map(
  Object.entries(SPELLINGS).flatMap(([meaning, keys]) =>
    keys.split(' ').map((key) => [bareWord(key), meaning as Meaning] as const),
  ),
);

const RESTRICTIONS: Meaning[] = [
  'capabilities',
  'tools',
  'deniedTools',
  'limitations',
  'readOnly',
  'permissions',
  'permissionMode',
  'delegation',
  'targets',
  'approvals',
  'policy',
];

export function meaningOf(key: string): Meaning | undefined {
  return MEANINGS.get(bareWord(key));
}

/** Whether an agent might do more than its author meant if this went unread. */
export function restricts(meaning: Meaning | undefined): boolean {
  return meaning !== undefined && RESTRICTIONS.includes(meaning);
}

/** The key that an unknown one misses by a single typing slip. Short keys resemble too many other words. */
export function misspelledKey(key: string): Meaning | undefined {
  const typed = bareWord(key);
  if (typed.length < 5) return undefined;
  const isWorthGuessing = (known: string, meaning: Meaning): boolean =>
    restricts(meaning) ||
    (meaning !== 'ignored' && meaning !== 'group' && (known.length > 6 || known === 'skills'));
  return [...MEANINGS].find(
    ([known, meaning]) => isWorthGuessing(known, meaning) && oneSlipApart(typed, known),
  )?.[1];
}

function oneSlipApart(a: string, b: string): boolean {
  if (Math.abs(a.length - b.length) > 1) return false;
  let same = 0;
  while (same < a.length && a[same] === b[same]) same++;
  const restsMatch = (skipA: number, skipB: number): boolean =>
    a.slice(same + skipA) === b.slice(same + skipB);
  const swapped = a[same] === b[same + 1] && a[same + 1] === b[same] && restsMatch(2, 2);
  return swapped || restsMatch(1, 1) || restsMatch(1, 0) || restsMatch(0, 1);
}
