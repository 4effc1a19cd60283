// One part of the benchmark that needs no editor, in a process of its own.
import { join } from 'node:path';
import { generateRepository } from './generate';
import { measureHistory } from './history';
import { job } from './measure';
import { measureSetup } from './setup';

const PARTS: Record<string, (...args: string[]) => Promise<unknown>> = {
  generate: () => generateRepository(join(job.scratch, 'project'), job.files),
  history: measureHistory,
  setup: measureSetup,
};

const [part = '', ...args] = process.argv.slice(2);
void PARTS[part]!(...args);
