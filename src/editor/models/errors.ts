import { codeOf, messageOf } from '../../contract/errors';
import type { Trouble } from '../../models/failures';

// Errors cross a process boundary and lose their class, so only name, code and message are left to go by.
const SIGNS: [Trouble, RegExp][] = [
  ['refused', /\bNoPermissions\b/],
  ['unauthorized', /\bUnauthorized\b/],
  [
    'stale',
    /\bNotFound\b|model_not_supported|model_not_found|Endpoint not found|only available to VS Code core/,
  ],
  ['quota', /\bChatQuotaExceeded\b|insufficient_quota/],
  ['rate-limit', /\bChatRateLimited\b|rate.limit/i],
  ['lockout', /^Blocked\b/],
  ['malformed', /invalid json|malformed/i],
  ['overflow', /context.(length|window|size)|(prompt|input) is too long|exceeds? .{0,30}token limit/i],
  ['too-long', /response too long/i],
  ['filtered', /got filtered|declined to respond|content.filter/i],
  ['rejected', /Invalid (request|tool name)|Request Failed: 400|more than 128 tools|needs a prompt/],
];

export function troubleOf(error: unknown): Trouble {
  const signs = `${codeOf(error) ?? ''} ${error instanceof Error ? error.name : ''} ${messageOf(error)}`;
  return SIGNS.find(([, sign]) => sign.test(signs))?.[0] ?? 'provider';
}
