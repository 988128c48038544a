/** What every entry point says of a failure that is not the caller's doing. */
import type { Services } from "./services.ts";

export const DATABASE_AWAY = "The server cannot reach its database just now. Try again in a moment.";
/** About as long as a database takes to restart. */
export const RETRY_SECONDS = 5;

export function explainFault(services: Pick<Services, "isDatabaseAway">): string {
  return services.isDatabaseAway() ? DATABASE_AWAY : "The server could not do that just now. Try again in a moment.";
}
