function field(value) {
  return /[",\n]/.test(value) ? `"${value.replaceAll('"', '""')}"` : value;
}

/** A row for each expense: what it was, who paid, and the cents. */
export function toCsv({ expenses }) {
  return expenses.map(({ what, paidBy, cents }) => [field(what), field(paidBy), cents].join(",")).join("\n");
}
