import assert from 'node:assert/strict';
import test from 'node:test';
import { canSell } from '../src/stock.js';

test('sells only what is on the shelf', () => {
  assert.equal(canSell({ milk: 5 }, 'milk', 2), true);
  assert.equal(canSell({ milk: 5 }, 'eggs', 1), false);
});
