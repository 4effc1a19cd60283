/** By the name of its row: the work of eight children, and its target against eight `git worktree add`. */
export const CHILDREN = {
  first: ['Four reads and an edit, as the first work of a new window'],
  read: ['Three reads each, to their reports', 0.08],
  edit: ['Four reads and an edit, cold, to their results', 0.12],
  'edit-warm': ['The same, warm', 0.12],
  search: ['One search each, cold', 0.15],
  command: ['One command each, cold, to the last', 0.6],
  'command-warm': ['One command each, warm', 0.2],
};

/** The work, its figure, the baseline, the baseline's figure, and the target for their ratio. */
const RATIOS = [
  [
    'Four children and their verdict in an npm project, cold',
    'setup',
    'Four of `git worktree add` and `npm ci`',
    'plain setup',
    0.5,
  ],
  ['The same, warm', 'setup-warm', 'The same', 'plain setup', 0.1],
  ['`deputy list` with 5,000 past tasks', 'list', "`node -e ''`", 'bare node', 3],
  ["To the panel's first rows, with 5,000 past tasks", 'open', 'With 500', 'open 500', 3],
  ['From a request to its row, with 5,000 past tasks', 'change', 'With 500', 'change 500', 1.5],
  ['A round with a file read', 'round', 'A bare `vscode.lm` request', 'bare round', 2],
  ['Verify and merge eight results, with a 2 s check', 'merge', 'One by one', 'one by one', 0.25],
];

/** What, its figure, its unit, and the limit for every run. */
const AMOUNTS = [
  ['The longest stall with 32 children streaming and the panel open', 'stream stall', ' ms', 50],
  ['The memory that those add', 'memory', ' MB', 150],
  ['The longest stall in the npm project', 'setup stall', ' ms', 50],
  ['Activation', 'activation', ' ms'],
  ['Processes and sockets that activation opens', 'opened', '', 0],
  ['The VSIX', 'vsix', ' MB', 5],
];
const STALL_MILLISECONDS = 50;

const round = (value) => (value < 100 ? Number(value.toPrecision(value < 1 ? 2 : 3)) : Math.round(value));
const judged = (value, limit, unit = '') =>
  limit === undefined ? '' : `${limit}${unit}, ${value <= limit ? 'met' : 'missed'}`;

export function median(values) {
  const sorted = values.toSorted((a, b) => a - b);
  return (sorted[Math.floor((sorted.length - 1) / 2)] + sorted[Math.ceil((sorted.length - 1) / 2)]) / 2;
}

function spread(values, unit = '') {
  const [least, most] = [round(Math.min(...values)), round(Math.max(...values))];
  return `${round(median(values))}${unit}${least === most ? '' : ` (${least} to ${most})`}`;
}

const times = (values) =>
  median(values) < 1_000
    ? spread(values, ' ms')
    : spread(
        values.map((ms) => ms / 1_000),
        ' s',
      );

function table(head, rows) {
  const lines = rows.length > 0 ? [head, head.map(() => '---'), ...rows] : [];
  return lines.map((cells) => `| ${cells.join(' | ')} |`).join('\n');
}

/** Markdown for whichever figures were measured. A ratio is taken within each round. */
export function tables(records) {
  const of = (name) => records.flatMap((figures) => figures[name] ?? []);
  const isMeasured = (name, baseline = name) => of(name).length > 0 && of(baseline).length > 0;
  const against = (name, baseline, target) => {
    const ratios = of(baseline).map((time, at) => of(name)[at] / time);
    return [spread(ratios), judged(median(ratios), target)];
  };
  const children = Object.entries(CHILDREN)
    .filter(([name]) => isMeasured(name, 'baseline'))
    .map(([name, [work, target]]) => {
      const stall = Math.max(...of(`${name} stall`));
      const longest = `${round(stall)} ms${stall < STALL_MILLISECONDS ? '' : ', missed'}`;
      return [work, times(of(name)), ...against(name, 'baseline', target), longest];
    });
  if (children.length > 0)
    children.push(['Baseline: eight `git worktree add`', times(of('baseline')), 1, '', '']);
  const ratios = RATIOS.filter(([, name, , baseline]) => isMeasured(name, baseline)).map(
    ([work, name, other, baseline, target]) => [
      work,
      times(of(name)),
      `${other}: ${times(of(baseline))}`,
      ...against(name, baseline, target),
    ],
  );
  const amounts = AMOUNTS.filter(([, name]) => isMeasured(name)).map(([what, name, unit, limit]) => [
    what,
    spread(of(name), unit),
    judged(Math.max(...of(name)), limit, unit),
  ]);
  return [
    table(['Eight children', 'Time', 'Ratio', 'Target', 'Longest stall'], children),
    table(['Work', 'Time', 'Baseline', 'Ratio', 'Target'], ratios),
    table(['What', 'Measured', 'Limit in every run'], amounts),
  ]
    .filter(Boolean)
    .join('\n\n');
}
