import { isDeepStrictEqual } from 'node:util';
import * as vscode from 'vscode';
import type { Block } from '../../models/model';

/** What a provider wants back with a piece of thinking. The signature is in `metadata`. */
interface Marks {
  id?: string;
  metadata?: Record<string, unknown>;
}

/** The editor has these at run time, and Copilot sends them, but the stable types of VS Code 1.104 lack them. */
export const { LanguageModelThinkingPart: ThinkingPart, LanguageModelDataPart: DataPart } =
  vscode as unknown as {
    LanguageModelThinkingPart?: new (
      value: string,
      id?: string,
      metadata?: Marks['metadata'],
    ) => Marks & { value: string | string[] };
    LanguageModelDataPart?: new (
      data: Uint8Array,
      mimeType: string,
    ) => { data: Uint8Array; mimeType: string };
  };

/** Undefined for data and whatever else a stream may carry. Class names are minified. */
export function blockOf(part: unknown): Block | undefined {
  if (part instanceof vscode.LanguageModelTextPart) return { kind: 'text', text: part.value };
  if (part instanceof vscode.LanguageModelToolCallPart) {
    return { kind: 'tool-call', callId: part.callId, name: part.name, input: part.input };
  }
  if (!ThinkingPart || !(part instanceof ThinkingPart) || part.metadata?.vscode_reasoning_done)
    return undefined;
  const providerData: Marks = { id: part.id, metadata: part.metadata };
  return { kind: 'thinking', text: [part.value].flat().join(''), providerData };
}

export function partsOf(block: Block): unknown[] {
  if (block.kind === 'text') return [new vscode.LanguageModelTextPart(block.text)];
  if (block.kind === 'tool-call') {
    return [new vscode.LanguageModelToolCallPart(block.callId, block.name, Object(block.input))];
  }
  const { id, metadata } = marksOf(block);
  return ThinkingPart ? [new ThinkingPart(block.text, id, metadata)] : [];
}

/** Adds a streamed piece to the block that it continues. A signature ends a piece of thinking. */
export function addPiece(blocks: Block[], piece: Block): void {
  const last = blocks.at(-1);
  if (last?.kind !== piece.kind || last.kind === 'tool-call' || piece.kind === 'tool-call')
    return void blocks.push(piece);
  const [before, now] = [marksOf(last), marksOf(piece)];
  const continues =
    before.id === now.id && (!before.metadata || isDeepStrictEqual(before.metadata, now.metadata));
  if (continues) blocks[blocks.length - 1] = { ...piece, text: last.text + piece.text };
  else blocks.push(piece);
}

export function textIn(parts: readonly unknown[]): string {
  return parts.map((part) => (part instanceof vscode.LanguageModelTextPart ? part.value : '')).join('');
}

const marksOf = (block: Block): Marks => Object(block.providerData);
