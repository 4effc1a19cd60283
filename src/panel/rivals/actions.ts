import type { Engine } from '../../tasks/engine';
import { rivalRequests } from '../../tasks/start/rival-requests';
import { requestOf } from '../actions/compose';
import type { EngineAction } from '../protocol/actions';
import type { Reply } from '../protocol/messages';
import type { Note } from '../protocol/overview';
import { costOfAttempts } from './cost';

type Draft = Omit<Extract<EngineAction, { kind: 'compete' }>, 'kind'>;

export function costOfDraft(engine: Engine, draft: Draft): Promise<Note> {
  return costOfAttempts(engine, rivalRequests(requestOf(draft), draft.rivals));
}

export async function competeDraft(engine: Engine, draft: Draft): Promise<Reply> {
  const [first] = await engine.rivals.compete(requestOf(draft), draft.rivals, { origin: 'user' });
  return { page: { kind: 'rivals', id: first?.contest ?? '' } };
}
