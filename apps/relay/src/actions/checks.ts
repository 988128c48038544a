/** The actions on a session's checks. None of them carries a line to run. */
import type { Channels } from "../channels/channels.ts";
import type { Checks } from "../checks/checks.ts";
import type { ActionHandlers } from "./act.ts";

export function checkActions({ checks, channels }: { checks: Checks; channels: Pick<Channels, "open"> }) {
  return {
    run_checks: ({ action }) => void checks.runAgain(action.sessionId),
    view_check_output: (job) => channels.open(job, (channel) => checks.outputs.show(job.action, channel)),
  } satisfies Partial<ActionHandlers>;
}
