import { DeputyError, messageOf } from '../../contract/errors';
import { inWindow, offer, primary, showing } from '../offers';
import type { Action, Offer } from '../protocol/actions';
import type { Reply } from '../protocol/messages';

function remediesFor({ code, details }: DeputyError, action: Action | undefined): Offer[] {
  if (code === 'no-model') {
    return [
      primary('Change Model', inWindow('changeModel')),
      offer('Connect a Model', inWindow('connectModel')),
    ];
  }
  const [holder] = details.tasks ?? [];
  if (code === 'scope-overlap' && holder) {
    const show = offer('Show the Holder', showing('task', holder));
    if (action?.kind !== 'delegate' && action?.kind !== 'fix') return [show];
    return [
      primary('Run After It', { ...action, after: [...(action.after ?? []), ...(details.tasks ?? [])] }),
      show,
    ];
  }
  if (action?.kind !== 'merge' && action?.kind !== 'verifyAndMerge') return [];
  switch (details.remedy) {
    case 'merge-anyway':
      return [primary('Merge Anyway', { ...action, kind: 'merge', anyway: true })];
    case 'plain-merge':
      return [primary('Merge Without Committing', { ...action, commit: false })];
    case 'confirm-branch':
      return [primary('Merge on This Branch', { ...action, confirmBranch: true })];
    case 'save-files':
      return [primary('Save, Verify and Merge', { ...action, kind: 'verifyAndMerge', save: details.files })];
    default:
      return [];
  }
}

/** Why an action was not done, with a button for each way out. */
export function refusal(error: unknown, action?: Action): Reply {
  const offers =
    error instanceof DeputyError ? remediesFor(error, action) : [offer('Show Log', inWindow('showLog'))];
  return { refused: true, note: { tone: 'bad', text: messageOf(error), offers } };
}
