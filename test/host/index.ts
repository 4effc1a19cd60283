import { appendFileSync } from 'node:fs';
import { inspect } from 'node:util';

type Body = () => unknown;

const TIMEOUT_MS = 120_000;

const tests: { name: string; body: Body }[] = [];
const before: Body[] = [];
const after: Body[] = [];
const cleanUps: Body[] = [];

export const test = (name: string, body: Body) => void tests.push({ name, body });
export const beforeEach = (body: Body) => void before.push(body);
export const afterEach = (body: Body) => void after.push(body);

/** Runs when the present test ends, last added first. */
export const onFinished = (body: Body) => void cleanUps.push(body);

/** The editor calls this. Outcomes go to a file, which reads the same from either editor. */
export async function run() {
  const record = (line: object) =>
    appendFileSync(process.env.DEPUTY_TEST_REPORT!, `${JSON.stringify(line)}\n`);
  for (const { name, body } of tests.filter((each) =>
    each.name.includes(process.env.DEPUTY_TEST_NAME ?? ''),
  )) {
    const started = performance.now();
    const errors = await errorsOf(async () => {
      for (const step of [...before, body]) await step();
    });
    for (const step of after) errors.push(...(await errorsOf(step)));
    while (cleanUps.length > 0) errors.push(...(await errorsOf(cleanUps.pop()!)));
    record({ name, errors, seconds: (performance.now() - started) / 1000 });
  }
  record({ finished: true });
}

async function errorsOf(body: Body): Promise<string[]> {
  let timer: NodeJS.Timeout | undefined;
  const timeout = new Promise((_, reject) => {
    timer = setTimeout(() => reject(new Error(`Not finished after ${TIMEOUT_MS / 1000} s.`)), TIMEOUT_MS);
  });
  try {
    await Promise.race([body(), timeout]);
    return [];
  } catch (error) {
    return [inspect(error, { depth: 4 })];
  } finally {
    clearTimeout(timer);
  }
}
