import { shares } from "./split.js";

/** For each person, what the others owe them. Negative if they owe. */
export function balances({ people, expenses }) {
  const owed = new Map(people.map((person) => [person, 0]));
  for (const { paidBy, cents } of expenses) {
    owed.set(paidBy, owed.get(paidBy) + cents);
    for (const [person, share] of shares(cents, people)) {
      owed.set(person, owed.get(person) - share);
    }
  }
  return owed;
}
