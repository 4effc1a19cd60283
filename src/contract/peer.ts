export type ReplyKind = 'result' | 'question' | 'progress' | 'refusal';

export interface PeerMessage {
  id: string;
  /** The id of the message that began this piece of work. */
  work: string;
  kind: 'message' | ReplyKind;
  from: string;
  text: string;
  at: number;
  /** The task that answers this message, or that wrote this reply. */
  task?: string;
}

export interface Peer {
  id: string;
  agent: string;
  messages: PeerMessage[];
}

/** Says that a message is stored. It is not a result. */
export interface Receipt {
  peer: string;
  messageId: string;
}

export interface PeerHandle {
  peer: string;
  work: string;
}

export interface PeerWork extends PeerHandle {
  /** Only a result completes the work. A question or a stalled peer waits for another message. */
  status: 'running' | 'question' | 'stalled' | 'refused' | 'completed';
  replies: PeerMessage[];
}
