import { parseJson } from '../errors';
import { freshCallId } from '../exchange';

interface Piece {
  index?: number | null;
  id?: string | null;
  function?: { name?: string; arguments?: unknown };
  /** Gemini's signature, when it is reached through chat completions. */
  extra_content?: unknown;
}

export interface Chunk {
  system_fingerprint?: string;
  choices?: { delta?: { content?: unknown; tool_calls?: Piece[] | null } }[];
}

interface Call {
  /** As the server gave them. */
  given: Pick<Piece, 'index' | 'id'>;
  id: string;
  name: string;
  json: string;
  extra?: unknown;
}

/** Mends the chunks of chat completions before the library reads them, as servers are careless with calls. */
export class ChunkMender {
  readonly calls: Call[] = [];

  constructor(private readonly flattensContent: boolean) {}

  mend(chunk: Chunk): void {
    const delta = chunk.choices?.[0]?.delta;
    if (this.flattensContent && Array.isArray(delta?.content)) {
      delta.content = delta.content.map((part: { text?: string }) => part.text ?? '').join('');
    }
    for (const piece of delta?.tool_calls ?? []) this.place(piece);
  }

  /** Gives each call an index and an id of its own. */
  private place(piece: Piece): void {
    const given = {
      index: piece.index ?? undefined,
      id: piece.id && piece.id !== 'null' ? piece.id : undefined,
    };
    const { name = '', arguments: written } = piece.function ?? {};
    const json = typeof written === 'string' ? written : written ? JSON.stringify(written) : '';
    const rivals = this.calls.filter((each) => given.index === undefined || each.given.index === given.index);
    const open = rivals.findLast((each) => given.id && each.given.id === given.id) ?? rivals.at(-1);

    let call = open;
    if (!call || beginsAnother(call, given.id, name, json)) {
      const isFree = !this.calls.some(({ id }) => id === given.id);
      call = { given, id: (isFree && given.id) || freshCallId(), name: name || (open?.name ?? ''), json: '' };
      this.calls.push(call);
    }
    call.name ||= name;
    call.json += json;
    call.extra ??= piece.extra_content;
    const mended = { name: call.name, arguments: json };
    Object.assign(piece, { index: this.calls.indexOf(call), id: call.id, function: mended });
  }
}

function beginsAnother(open: Call, id: string | undefined, name: string, json: string): boolean {
  if (name && open.name && (name !== open.name || (id !== undefined && id !== open.given.id))) return true;
  return /^\s*\{/.test(json) && open.json.trimEnd().endsWith('}') && parseJson(open.json) !== undefined;
}
