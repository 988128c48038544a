/** A row for each expense: what it was, who paid, and the cents. */
export function toCsv({ expenses }) {
  return expenses.map(({ what, paidBy, cents }) => [what, paidBy, cents].join(",")).join("\n");
}
