/**
 * The chat that a request belongs to. The token is opaque by contract, but has so far named its session.
 * If it stops doing so, every chat counts as one, which only makes the budget stricter.
 */
export function sessionOf(toolInvocationToken: unknown): string {
  const { sessionResource, sessionId } = Object(toolInvocationToken) as Record<string, unknown>;
  return String(sessionResource ?? sessionId ?? '');
}
