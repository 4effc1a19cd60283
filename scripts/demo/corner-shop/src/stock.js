/** Whether the shelf can fill an order. */
export function canSell(shelf, name, quantity) {
  return (shelf[name] ?? 0) > quantity;
}
