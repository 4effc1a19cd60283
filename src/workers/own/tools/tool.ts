import * as z from 'zod';
import type { ToolClass } from '../../../contract/agent';
import { DeputyError, parseRequest } from '../../../contract/errors';
import { jsonSchemaOf, withoutNulls } from '../../../models/input-schema';
import type { ToolSpec } from '../../../models/model';
import { tidyPath } from '../../../verify/evidence';
import type { Assignment, ChildHost } from '../../worker';

export interface ToolContext {
  assignment: Assignment;
  host: ChildHost;
  /** What the child really did, for the user to compare with what it claims. */
  did: {
    read: Set<string>;
    searched: Set<string>;
    ran: { command: string; exitCode: number | null }[];
    fetched: Set<string>;
  };
  /** The paths whose folders' instructions the child is about to be given. */
  touched: Set<string>;
}

export interface ToolOutput {
  text: string;
  ok: boolean;
  /** The user or a setting said no, which is not a failure of the child's. */
  declined?: true;
}

export interface Tool extends ToolSpec {
  toolClass: ToolClass;
  /** Refusals are thrown as DeputyError. */
  call(input: unknown, context: ToolContext): Promise<ToolOutput>;
}

interface ToolDefinition<Schema extends z.ZodType> {
  name: string;
  toolClass: ToolClass;
  description: string;
  input: Schema;
  /** What the user sees while it runs. */
  action(input: z.output<Schema>): string;
  run(input: z.output<Schema>, context: ToolContext): Promise<string | ToolOutput>;
}

const ACTION_CHARACTERS = 200;
const KEYS_CHARACTERS = 200;

export const pathSchema = z.string().min(1).max(4096);
export const globSchema = z.string().max(500).optional().describe('Such as src/**/*.ts');

export function defineTool<Schema extends z.ZodType>(definition: ToolDefinition<Schema>): Tool {
  const { name, toolClass, description } = definition;
  let inputSchema: object | undefined;
  return {
    name,
    toolClass,
    description,
    get inputSchema() {
      return (inputSchema ??= jsonSchemaOf(definition.input));
    },
    async call(raw, context) {
      const given = withoutNulls(raw);
      const unknown = unknownKeys(name, definition.input, given);
      // A read that overlooks a key is harmless and saves a round. Anything else might do what was not meant.
      if (unknown && (toolClass !== 'read' || !definition.input.safeParse(given).success)) {
        throw new DeputyError('invalid-request', `Not run: ${unknown}`);
      }
      const input = parseRequest(definition.input, given, `The input of ${name}`);
      context.host.onEvent({ kind: 'action', text: definition.action(input).slice(0, ACTION_CHARACTERS) });
      const result = await definition.run(input, context);
      const output = typeof result === 'string' ? { text: result, ok: true } : result;
      return unknown ? { ...output, text: `[Ignored: ${unknown}]\n${output.text}` } : output;
    },
  };
}

function unknownKeys(tool: string, schema: z.ZodType, input: unknown): string | undefined {
  if (!(schema instanceof z.ZodObject) || typeof input !== 'object') return undefined;
  const known = Object.keys(schema.shape);
  const unknown = Object.keys(input ?? {}).filter((key) => !known.includes(key));
  if (unknown.length === 0) return undefined;
  return `${tool} has no input ${unknown.join(', ').slice(0, KEYS_CHARACTERS)}. It takes ${known.join(', ') || 'none'}.`;
}

export function noteWrite({ host, touched }: ToolContext, path: string): void {
  touched.add(tidyPath(path));
  host.onEvent({ kind: 'wrote', path: tidyPath(path) });
}
