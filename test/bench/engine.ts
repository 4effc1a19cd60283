// One part of the benchmark that needs no editor, in a process of its own.
import { generateNpmProject, generateRepository } from './generate';
import { measureHistory } from './history';
import { job } from './measure';

const PARTS: Record<string, (...args: string[]) => Promise<unknown>> = {
  generate: (root) => generateRepository(root, job.files),
  'generate-npm': generateNpmProject,
  history: measureHistory,
};

const [part = '', ...args] = process.argv.slice(2);
void PARTS[part]!(...args);
