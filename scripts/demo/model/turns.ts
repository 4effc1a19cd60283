export interface Turn {
  says: string;
  calls: [name: string, input: object][];
  /** What each of its calls must answer for the script to go on. */
  expects?: RegExp;
}

export const BUGS = [
  {
    path: 'src/cart.js',
    line: 3,
    quote: 'sum + line.price, 0',
    severity: 'error',
    message: 'The quantity is ignored, so three bottles cost as much as one.',
  },
  {
    path: 'src/discount.js',
    line: 3,
    quote: 'return price - (price * percent) / 100;',
    severity: 'warning',
    message: 'Without rounding, the result can be a fraction of a penny.',
  },
  {
    path: 'src/stock.js',
    line: 3,
    quote: '(shelf[name] ?? 0) > quantity',
    severity: 'error',
    message: 'An order for all that is left is refused. The comparison should be `>=`.',
  },
] as const;

const [CART, DISCOUNT, SHELF] = BUGS;
const EDITED = /^(Edited|Replaced|Changed)/;

const reading = (says: string, { path }: { path: string }, expects: RegExp): Turn => ({
  says,
  calls: [['read_file', { path }]],
  expects,
});
const edit = (path: string, oldText: string, newText: string): Turn['calls'][number] => [
  'edit_file',
  { path, oldText, newText },
];
const reporting = (says: string, summary: string, more: object = {}): Turn => ({
  says,
  calls: [['report', { status: 'success', summary, ...more }]],
});
const addTest = (path: string, before: string, name: string, assertion: string): Turn['calls'][number] =>
  edit(path, `test('${before}'`, `test('${name}', () => {\n  ${assertion};\n});\n\ntest('${before}'`);

export const TOTAL: Turn[] = [
  reading('I will read how the total is made.', CART, /sum \+ line\.price, 0/),
  {
    says: 'Each line adds its `price` once, whatever its `quantity`. I will multiply them, and add a test.',
    calls: [
      edit(CART.path, CART.quote, 'sum + line.price * line.quantity, 0'),
      addTest(
        'test/cart.test.js',
        'adds up the lines',
        'counts quantities',
        "assert.equal(total([{ name: 'milk', price: 120, quantity: 3 }]), 360)",
      ),
    ],
    expects: EDITED,
  },
  { says: 'Now the tests.', calls: [['run_command', { command: 'npm test' }]] },
  reporting('That is all.', '`total` now multiplies each price by its quantity, and a new test covers it.'),
];

const TO_POUNDS = 'return Math.round((price - (price * percent) / 100) / 100) * 100;';

/** Wrong on purpose, to show a check blocking a merge. */
export const ROUNDING: Turn[] = [
  reading('I will look at the discount.', DISCOUNT, /return price - /),
  {
    says: 'The result is never rounded. I will round it.',
    calls: [edit(DISCOUNT.path, DISCOUNT.quote, TO_POUNDS)],
    expects: EDITED,
  },
  reporting('Done.', '`discounted` now rounds its result. I did not run the tests.'),
];

export const ROUNDING_AGAIN: Turn[] = [
  {
    says: "The check is right: I rounded to whole pounds. It should be whole pence, in the customer's favour.",
    calls: [
      edit(DISCOUNT.path, TO_POUNDS, 'return Math.floor(price - (price * percent) / 100);'),
      addTest(
        'test/discount.test.js',
        'takes a percentage off',
        'gives whole pence',
        'assert.equal(discounted(95, 10), 85)',
      ),
    ],
    expects: EDITED,
  },
  reporting('Done.', '`discounted` now rounds down to whole pence, and a new test covers it.'),
];

export const STOCK: Turn[] = [
  { says: 'I will find where a sale is allowed.', calls: [['search', { pattern: 'canSell' }]] },
  reading('One function decides it.', SHELF, /> quantity/),
  reporting(
    'I have the cause.',
    'The last item cannot be sold because `canSell` wants **more** on the shelf than is ordered.\n\n- With 1 in stock, an order for 1 fails.\n- No test covers that case.',
    { findings: [SHELF] },
  ),
];

export const RESTOCK: Turn[] = [
  reading('I will check the claim first.', SHELF, /\) > quantity/),
  { says: 'It is right.', calls: [edit(SHELF.path, ') > quantity', ') >= quantity')], expects: EDITED },
  reporting('Done.', '`canSell` now allows an order for all that is left.'),
];

export const PLAN = [
  {
    id: 'stock',
    description: 'Find the stock problem',
    route: 'delegate',
    prompt: 'Investigate why we cannot sell the last item in stock.',
    verify: 'The report quotes the line.',
  },
  {
    id: 'total',
    description: 'Count quantities in the total',
    route: 'delegate',
    prompt: 'Fix the total in src/cart.js, which ignores quantities.',
    scope: ['src/cart.js', 'test/cart.test.js'],
    after: ['stock'],
    verify: 'npm test passes.',
  },
  {
    id: 'rounding',
    description: 'Round discounts to pence',
    route: 'delegate',
    prompt: 'Fix the rounding in src/discount.js.',
    scope: ['src/discount.js', 'test/discount.test.js'],
    after: ['stock'],
    verify: 'npm test passes.',
  },
];
