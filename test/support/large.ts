import type { Files } from './repository';

/** Files that make a repository count as large. Long names do that with few of them. */
export const PADDING: Files = Object.fromEntries(
  Array.from({ length: 220 }, (_, n) => [
    `pad/${'p'.repeat(240)}/${'q'.repeat(240)}/${`${n}`.padEnd(100, 'r')}`,
    '',
  ]),
);
