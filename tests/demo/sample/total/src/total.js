/** What the whole trip cost, in cents. */
export function total({ expenses }) {
  return expenses.reduce((sum, { cents }) => sum + cents, 0);
}
