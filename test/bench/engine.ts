// One part of the benchmark, in a process of its own. It prints its medians as JSON.
import { join } from 'node:path';
import { measureChildren } from './children';
import { generateRepository } from './generate';
import { measureHistory } from './history';

const [part, scratch, files, rounds] = process.argv.slice(2) as [string, string, string, string];

async function measure() {
  if (part === 'history') return measureHistory();
  const repository = await generateRepository(join(scratch, 'project'), Number(files));
  return part === 'children' ? measureChildren(repository, Number(files), scratch, Number(rounds)) : {};
}

void measure().then((medians) => console.log(JSON.stringify(medians)));
