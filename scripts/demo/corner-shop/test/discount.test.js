import assert from 'node:assert/strict';
import test from 'node:test';
import { discounted } from '../src/discount.js';

test('takes a percentage off', () => {
  assert.equal(discounted(200, 10), 180);
});
