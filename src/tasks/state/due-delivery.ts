import type { PeerMessage } from '../../contract/peer';
import type { Ledger } from './ledger';
import { workStatus } from './mailbox';

/** What an idle peer should take up next: unfinished work, else its oldest unread message. */
export function dueDelivery(ledger: Ledger, peer: string): PeerMessage | undefined {
  if (ledger.unsettled().some((task) => task.peer?.id === peer)) return undefined;
  const messages = ledger.state.peers.get(peer)?.messages ?? [];
  const isLast = (message: PeerMessage): boolean =>
    messages.findLast((other) => other.work === message.work) === message;
  return messages.find((message) =>
    message.kind === 'message'
      ? !message.task
      : message.kind === 'progress' && isLast(message) && workStatus(messages, message.work) === 'running',
  );
}
