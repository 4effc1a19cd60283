/** A price with a percentage off, in whole pence. */
export function discounted(price, percent) {
  return price - (price * percent) / 100;
}
