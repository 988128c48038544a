import { total } from "./total.js";

/** What the trip cost for each person, to the nearest cent. */
export function average(trip) {
  return Math.round(total(trip) / trip.people.length);
}
