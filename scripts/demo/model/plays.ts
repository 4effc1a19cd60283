import {
  BUGS,
  FALSE_ALARM,
  LAST_ITEM,
  REFUTATION,
  reproduction,
  SHELF,
  SHORTCUT,
  type Repair,
} from './sample';

type Call = [name: string, input: object];

export interface Turn {
  says: string;
  calls: Call[];
}

/** Yields a turn, is given the results of its calls, and returns the last turn. */
export type Play = Generator<Turn, Turn, string[]>;

export const SCRIPTED =
  "I am a scripted demo model, not a language model, and know only the requests in the sample's README. For this one, run Deputy: Connect a Model.";

const EDITED = /^(Edited|Replaced|Changed)/;

export const ending = (status: string, summary: string, more: object = {}): Turn => ({
  says: status === 'success' ? 'That is all.' : summary,
  calls: [['report', { status, summary, ...more }]],
});

/** A script must not claim what did not happen, as when the user has rewritten the file. */
const LOST = ending('partial', `The files are not as the script expects. ${SCRIPTED}`);

function* read(says: string, ...paths: string[]): Generator<Turn, string[], string[]> {
  const views = yield { says, calls: paths.map((path): Call => ['read_file', { path }]) };
  return views.map((view) => view.replace(/^\d+\t/gm, ''));
}

const returnedBy = (source = ''): string | undefined => /return (.*);/.exec(source)?.[1];

/** Reads first and makes only the edits that are missing, so it also serves to resume and to redo. */
export function* repair({ path, mend, diagnosis, test, earlierTest, runsTests, summary }: Repair): Play {
  const [source, tests = ''] = yield* read(
    'I will read the code as it is now.',
    path,
    ...(test ? [test.path] : []),
  );
  const present = returnedBy(source);
  const mended = present && mend(present);
  if (!mended) return LOST;

  const edits: Call[] = [];
  if (mended !== present)
    edits.push(['edit_file', { path, oldText: `return ${present};`, newText: `return ${mended};` }]);
  const firstTest = /^test\(.*$/m.exec(tests)?.[0];
  let isTested = test !== undefined && tests.includes(test.name);
  if (test && firstTest && !isTested) {
    const missing = [test, earlierTest ?? test].filter(({ name }) => !tests.includes(name));
    const written = [...new Set(missing)].map(
      ({ name, assertion }) => `test('${name}', () => {\n  ${assertion};\n});\n\n`,
    );
    const newText = written.join('') + firstTest;
    edits.push(['edit_file', { path: test.path, oldText: firstTest, newText }]);
  }
  if (edits.length > 0) {
    const made = (yield { says: diagnosis, calls: edits }).map((result) => EDITED.test(result));
    if (mended !== present && !made.shift()) return LOST;
    isTested ||= made[0] === true;
  }
  if (runsTests) yield { says: 'Now the tests.', calls: [['run_command', { command: 'npm test' }]] };
  return ending('success', isTested ? `${summary} A new test covers it.` : summary);
}

export function* simplify(): Play {
  const { path, expression, test, assertion } = SHORTCUT;
  const [source, tests] = yield* read('I will read the code and its test.', path, test);
  const present = returnedBy(source);
  if (!present || !tests?.includes(assertion.trim())) return LOST;
  const made = yield {
    says: 'The default is not needed, and neither is its test.',
    calls: [
      ['edit_file', { path, oldText: `return ${present};`, newText: `return ${expression};` }],
      ['edit_file', { path: test, oldText: assertion, newText: '' }],
    ],
  };
  return made.every((result) => EDITED.test(result))
    ? ending('success', '`canSell` is shorter now, and I tidied its test.')
    : LOST;
}

export function* investigateStock(): Play {
  yield { says: 'I will find where a sale is allowed.', calls: [['search', { pattern: 'canSell' }]] };
  const [source] = yield* read('One function decides it.', SHELF.path);
  if (!source?.includes(SHELF.quote)) return LOST;
  return ending(
    'success',
    'The last item cannot be sold because `canSell` wants **more** on the shelf than is ordered.\n\n- With 1 in stock, an order for 1 fails.\n- No test covers that case.',
    { findings: [SHELF] },
  );
}

export function* showLine(path: string): Play {
  const present = returnedBy((yield* read('I will look again.', path))[0]);
  if (!present) return LOST;
  return ending(
    'success',
    `In \`${path}\`, it all comes down to this line:\n\n\`\`\`js\nreturn ${present};\n\`\`\``,
  );
}

export function review(assignment: string): Turn {
  const findings = [...BUGS, FALSE_ALARM].filter(
    ({ path, quote }) => assignment.includes(path) && assignment.includes(quote),
  );
  if (findings.length === 0) return ending('partial', SCRIPTED);
  return ending('success', 'This scripted review knows the bugs of the sample, and one false alarm.', {
    findings,
  });
}

export function* challenge(assignment: string): Play {
  const claims = [...assignment.matchAll(/^Claim (\w+), at (.+):\d+\n(.*)/gm)];
  const [source = ''] = yield* read('I will read the code for myself.', claims[0]?.[2] ?? '');
  const findings = claims.flatMap(([, id, , message]): object[] => {
    const start = /\S+, 0\);/.exec(source)?.[0];
    if (message === FALSE_ALARM.message) return start ? [{ ...REFUTATION, quote: start, refutes: id }] : [];
    const bug = BUGS.find((each) => each.message === message && source.includes(each.quote));
    const proof = bug === SHELF ? reproduction('canSell', SHELF.path, LAST_ITEM) : undefined;
    return bug
      ? [{ ...bug, message: 'Nothing else guards against it.', upholds: id, reproduction: proof }]
      : [];
  });
  return findings.length > 0
    ? ending('success', 'I checked each claim against the code.', { findings })
    : LOST;
}
