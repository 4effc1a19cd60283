import { TOOL_CLASSES, type Agent, type ApprovalMode, type ToolClass } from '../../contract/agent';
import { bareWord } from './spelling';

/** From least to most. */
export const COMPLEXITIES = ['simple', 'medium', 'complex', 'very_complex'] as const;
export type Complexity = (typeof COMPLEXITIES)[number];

export interface AgentDefinition {
  id: string;
  name: string;
  description: string;
  /** `built-in`, `settings` or a folder-relative path. */
  source: string;
  instructions: string;
  /** Its ceiling: a task may grant less. All five when it declares none. */
  tools: ToolClass[];
  /** Single tools taken out of a class that it has, such as `delete_file`. */
  removedTools: string[];
  /** From `Bash(git *)`: only these may run. */
  commandPatterns?: string[];
  editorTools: string[];
  domains: string[];
  skills: string[];
  limitations: string[];
  /** The limitations that name no tool, which only the prompt and routing heed. */
  unenforced: string[];
  maxComplexity?: Complexity;
  maxRounds?: number;
  delegation: {
    enabled: boolean;
    autoDelegate: boolean;
    notifyUser: boolean;
    allowedTargets?: string[];
    timeoutSeconds?: number;
    maxRetries: number;
  };
  approvals?: ApprovalMode;
  allowLlmSelection?: boolean;
  models: string[];
  modelOptions?: Record<string, unknown>;
  problems: string[];
  /** One of its restrictions could not be read, so it holds its id with no tools. */
  broken?: boolean;
}

export interface Problem {
  /** Folder-relative, or `settings`. */
  file: string;
  line: number;
  message: string;
  severity: 'error' | 'warning' | 'info';
}

export type Report = (severity: Problem['severity'], line: number, message: string) => void;

export function reportTo(problems: Problem[], file: string): Report {
  return (severity, line, message) => void problems.push({ file, line, message, severity });
}

export function unrestrictedAgent(id: string, source: string): AgentDefinition {
  return {
    id,
    name: id,
    description: '',
    source,
    instructions: '',
    tools: [...TOOL_CLASSES],
    removedTools: [],
    editorTools: [],
    domains: [],
    skills: [],
    limitations: [],
    unenforced: [],
    delegation: { enabled: true, autoDelegate: true, notifyUser: true, maxRetries: 2 },
    models: [],
    problems: [],
  };
}

export function toComplexity(text: string | undefined): Complexity | undefined {
  return COMPLEXITIES.find((complexity) => bareWord(complexity) === bareWord(text ?? ''));
}

export function describeProblem({ file, line, message }: Problem): string {
  return file === 'settings' ? message : `${file}:${line}: ${message}`;
}

/** An agent held to some commands lists them under `commands`, and not `exec` among its tools. */
export function toAgent(definition: AgentDefinition): Agent & { commands?: string[] } {
  const { id, description, source, commandPatterns } = definition;
  const tools = definition.tools.filter((tool) => tool !== 'exec' || !commandPatterns);
  const commands = commandPatterns && { commands: [...commandPatterns] };
  return { id, description, source, tools, problems: [...definition.problems], ...commands };
}

/** A list as a file gives it, with the line where it begins. */
export interface Listed {
  items: string[];
  line: number;
}
