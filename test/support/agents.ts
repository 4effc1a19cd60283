import { stringify } from 'yaml';

/** `agents/ID/AGENT.md` in the native format, as an entry for a repository's files. */
export function agentFile(id: string, fields: object = {}) {
  return {
    [`agents/${id}/AGENT.md`]: `---\n${stringify({ name: id, description: `The ${id} agent.`, ...fields })}---\n`,
  };
}

/** Which agent a request to the scripted model is for. */
export const speaker = ({ prompt }: { prompt: string }) => /^You are ([\w-]+),/.exec(prompt)![1]!;
