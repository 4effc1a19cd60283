// What the demo model knows about the sample.

/** A test that holds one assertion, as a finding's reproduction. */
export function reproduction(name: string, from: string, assertion: string): object {
  const content = `import assert from 'node:assert/strict';\nimport { ${name} } from './${from}';\n\n${assertion};\n`;
  return { files: [{ path: 'reproduce.js', content }], command: 'node reproduce.js' };
}

const THREE_BOTTLES = "assert.equal(total([{ name: 'milk', price: 120, quantity: 3 }]), 360)";
export const LAST_ITEM = "assert.equal(canSell({ milk: 1 }, 'milk', 1), true)";

export const BUGS = [
  {
    path: 'src/cart.js',
    line: 3,
    quote: 'sum + line.price, 0',
    severity: 'error',
    message: 'The quantity is ignored, so three bottles cost as much as one.',
    reproduction: reproduction('total', 'src/cart.js', THREE_BOTTLES),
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

export const [CART, DISCOUNT, SHELF] = BUGS;

/** False on purpose, to show a challenge refuting it. */
export const FALSE_ALARM = {
  path: CART.path,
  line: 3,
  quote: 'return lines.reduce(',
  severity: 'error',
  message: 'An empty cart throws, because `reduce` has no element to start from.',
} as const;

export const REFUTATION = {
  ...FALSE_ALARM,
  message: 'This call gives `reduce` a starting value of 0, so an empty cart costs nothing.',
};

/** A change to the one `return` of a file, made on whatever that says now, and its test. */
export interface Repair {
  path: string;
  /** Gives the expression back unchanged if it is already right. Undefined if the script cannot tell. */
  mend(expression: string): string | undefined;
  diagnosis: string;
  test?: { path: string; name: string; assertion: string };
  /** Of the request that this one follows. A Redo has to write it again. */
  earlierTest?: Repair['test'];
  runsTests?: boolean;
  summary: string;
}

export const TOTAL: Repair = {
  path: CART.path,
  mend: (sum) => {
    if (sum.includes('.quantity')) return sum;
    return /\w\.price\b/.test(sum) ? sum.replace(/(\w+)\.price\b/, '$1.price * $1.quantity') : undefined;
  },
  diagnosis:
    'Each line adds its `price` once, whatever its `quantity`. I will multiply them, and add a test.',
  test: {
    path: 'test/cart.test.js',
    name: 'counts quantities',
    assertion: THREE_BOTTLES,
  },
  runsTests: true,
  summary: '`total` now multiplies each price by its quantity.',
};

export const EMPTY_CART: Repair = {
  ...TOTAL,
  diagnosis: 'No test has an empty cart. I will add one.',
  test: {
    path: 'test/cart.test.js',
    name: 'an empty cart costs nothing',
    assertion: 'assert.equal(total([]), 0)',
  },
  earlierTest: TOTAL.test,
  runsTests: false,
  summary: '`total` multiplies each price by its quantity, and gives 0 for an empty cart.',
};

const TO_POUNDS = /^Math\.round\(\((.*)\) \/ 100\) \* 100$/;

/** Wrong on purpose, to show a check blocking a merge. */
export const ROUNDING: Repair = {
  path: DISCOUNT.path,
  mend: (price) => (/^Math\.(round|floor)/.test(price) ? price : `Math.round((${price}) / 100) * 100`),
  diagnosis: 'The result is never rounded. I will round it.',
  summary: '`discounted` now rounds its result. I did not run the tests.',
};

export const ROUNDING_AGAIN: Repair = {
  path: DISCOUNT.path,
  mend: (price) => (price.startsWith('Math.floor') ? price : `Math.floor(${price.replace(TO_POUNDS, '$1')})`),
  diagnosis: "The check is right. It should round to whole pence, not pounds, and in the customer's favour.",
  test: {
    path: 'test/discount.test.js',
    name: 'gives whole pence',
    assertion: 'assert.equal(discounted(95, 10), 85)',
  },
  summary: '`discounted` now rounds down to whole pence.',
};

export const RESTOCK: Repair = {
  path: SHELF.path,
  mend: (enough) => (/ >=? /.test(enough) ? enough.replace(' > ', ' >= ') : undefined),
  diagnosis: 'The claim is right: the comparison refuses an order for all that is left.',
  test: {
    path: 'test/stock.test.js',
    name: 'sells the last item',
    assertion: LAST_ITEM,
  },
  summary: '`canSell` now allows an order for all that is left.',
};

/** Wrong on purpose, and it deletes the assertion that says so, to show a weakened test being caught. */
export const SHORTCUT = {
  path: SHELF.path,
  expression: '!(shelf[name] < quantity)',
  test: 'test/stock.test.js',
  assertion: "  assert.equal(canSell({ milk: 5 }, 'eggs', 1), false);\n",
};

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
