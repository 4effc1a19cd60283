import { expect, test } from 'vitest';
import { isPublicAddress, parseWebAddress } from '../../src/workers/own/web/address-guard';

// Both functions only read text: nothing here opens a connection.

test.each([
  ...[
    '127.0.0.1',
    '0.0.0.0',
    '10.1.2.3',
    '172.16.0.1',
    '192.168.1.1',
    '169.254.1.1',
    '100.64.0.1',
    '224.0.0.1',
  ],
  ...['255.255.255.255', '::', '::1', 'fe80::1', 'fd00::1', 'fec0::1', '::ffff:10.0.0.1', '::a00:1'],
  ...['64:ff9b::a00:1', '2002:a00:1::', 'not an address', ''],
])('%j is not public', (address) => expect(isPublicAddress(address)).toBe(false));

test.each(['93.184.216.34', '172.32.0.1', '2606:2800:220:1::1', '::ffff:93.184.216.34'])(
  '%s is public',
  (address) => expect(isPublicAddress(address)).toBe(true),
);

test.each([
  ['http://2130706433/', /private/],
  ['http://0x7f.1/', /private/],
  ['http://0177.0.0.1./', /private/],
  ['http://[::ffff:127.0.0.1]/', /private/],
  ['file:///notes.txt', /http or https/],
  ['docs.example/page', /http or https/],
  ['https://me:secret@docs.example/', /password/],
])('refuses %s', (text, why) => expect(() => parseWebAddress(text, isPublicAddress)).toThrow(why));

test("judges a redirect's target like any other address", () => {
  const from = new URL('https://docs.example/a/b');
  expect(parseWebAddress('../c', isPublicAddress, from).href).toBe('https://docs.example/c');
  expect(() => parseWebAddress('//10.0.0.1/', isPublicAddress, from)).toThrow(/private/);
});
