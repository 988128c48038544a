/** The expense that cost the most. Undefined if there is none. */
export function largest({ expenses }) {
  return expenses.toSorted((one, other) => other.cents - one.cents)[0];
}
