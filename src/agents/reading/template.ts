import { builtInAgents } from '../definition/built-in';

const PLACEHOLDER = {
  description: 'Say what this agent is for, in the words that a request for it would use.',
  tools: ['read'],
  instructions: `Everything below the block above is this agent's instructions. Replace these lines with:

- what it should look at first;
- the rules of this project that it must keep;
- what a good report from it holds.`,
};

/** A new agent may only read, so that more is a decision. One that replaces a built-in agent starts as its copy. */
export function agentTemplate(id: string): string {
  const { description, tools, instructions } = builtInAgents().find((each) => each.id === id) ?? PLACEHOLDER;
  return `---
name: ${JSON.stringify(id)}
description: ${JSON.stringify(description)}
capabilities:
  domains: [] # such as databases or security. Routing weighs these most
  skills: [] # such as postgres or query_planning
  tools: [${tools.join(', ')}] # any of read, write, exec, web and delegate
  limitations: [] # such as no_file_delete or no_web_search
delegation:
  enabled: true # it may hand a task over to an agent that suits it better
  max_retries: 2
---

# ${id}

${instructions}
`;
}
