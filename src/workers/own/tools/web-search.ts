import * as z from 'zod';
import { invokeIfApproved } from './external';
import { defineTool } from './tool';

const NOT_SET_UP =
  'No search tool is set up; the user can name one in deputy.web.searchTool. Use web_fetch with an address that you know.';

const declaredInput = z.object({
  properties: z.record(z.string(), z.object({ type: z.unknown().optional() })),
  required: z.array(z.string()).default([]),
});

export const webSearch = defineTool({
  name: 'web_search',
  toolClass: 'web',
  description: 'Searches the web. The user may have to approve the query.',
  input: z.object({ query: z.string().trim().min(1).max(2_000) }),
  action: ({ query }) => `Searching the web for ${query}`,
  async run({ query }, { host, did }) {
    if (!host.searchTool) return { ok: false, text: NOT_SET_UP };
    const output = await invokeIfApproved(
      host.searchTool,
      inputFor(host.searchTool.inputSchema, query),
      host,
    );
    if (output.ok) did.searched.add(`web: ${query}`);
    return output;
  },
});

/** Search tools call their input `query`, `q`, `queries` and more. */
function inputFor(schema: object | undefined, query: string): object {
  const { properties = {}, required = [] } = declaredInput.safeParse(schema).data ?? {};
  const typeOf = (name: string): unknown => properties[name]?.type;
  const names = ['query', ...required, ...Object.keys(properties)];
  const name = names.find((each) => typeOf(each) === 'string' || typeOf(each) === 'array') ?? 'query';
  return { [name]: typeOf(name) === 'array' ? [query] : query };
}
