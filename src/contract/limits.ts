const KB = 1024;
const MB = 1024 * KB;

/** Every stated limit. Input past one is refused with `limit-exceeded`, or cut with a note. */
export const LIMITS = {
  promptCharacters: 200_000,
  descriptionCharacters: 500,
  attachments: 50,
  unfinishedTasks: 500,
  scopePatterns: 200,
  scopePatternCharacters: 500,
  scopeAlternatives: 1_000,
  agentFileBytes: 512 * KB,
  agentYamlDepth: 32,
  agentYamlAliases: 100,
  agents: 2_000,
  fileReadBytes: 10 * MB,
  fileWriteBytes: 10 * MB,
  untrackedFileBytes: 10 * MB,
  toolResultCharacters: 40_000,
  commandOutputCharacters: 64 * KB,
  commandOutputKillBytes: 256 * MB,
  commandSeconds: 120,
  commandMaxSeconds: 3_600,
  checkSeconds: 900,
  searchSeconds: 20,
  webPageBytes: 2 * MB,
  planSteps: 20,
  planBytes: 1 * MB,
  idleWorktrees: 8,
  idleWorktreeDays: 7,
  restoreDays: 30,
} as const;
