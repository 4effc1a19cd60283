import assert from 'node:assert/strict';
import test from 'node:test';
import { total } from '../src/cart.js';

test('adds up the lines', () => {
  const milk = { name: 'milk', price: 120, quantity: 1 };
  const bread = { name: 'bread', price: 95, quantity: 1 };
  assert.equal(total([milk, bread]), 215);
});
