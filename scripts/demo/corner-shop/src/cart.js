/** What a cart costs, in pence. Each line is { name, price, quantity }. */
export function total(lines) {
  return lines.reduce((sum, line) => sum + line.price, 0);
}
