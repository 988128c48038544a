// The rates, quotas and retention of the page of limits.
import { count, paragraphs } from "@handback/protocol/wording";
import { UNCLAIMED_MILLISECONDS } from "../../apps/cloud/src/core/upkeep/prune-uploads.ts";
import { ACTIVITY_DAYS, DAY, RETENTION } from "../../apps/cloud/src/core/upkeep/retention.ts";
import { TEAM_LIMITS } from "../../apps/cloud/src/core/workspaces/limits.ts";
import { QUOTA_SETTINGS, type QuotaKind } from "../../apps/cloud/src/platform/config/operating.ts";
import { RATES, type RateKind } from "../../apps/cloud/src/platform/limits/rates.ts";
import { table } from "./table.ts";

const WAIT = "429, with `Retry-After`";

const RATE_WORDS: Record<RateKind, [what: string, past: string]> = {
  token: ["Hosted MCP requests, per token", WAIT],
  agents: ["Hosted MCP requests, per person", WAIT],
  workspace: ["Hosted MCP requests, per workspace", WAIT],
  computers: ["Calls and messages from relays, per person", "They wait, and none is lost"],
  actions: ["Actions in the dashboard, per person", "Refused, with the time to wait"],
  sockets: ["Sockets and terminals opened, per person", "The socket closes, and tries again"],
};

const QUOTA_WORDS: Record<QuotaKind, [what: string, past: string]> = {
  projects: ["Projects", "No new one"],
  tasks: ["Tasks", "No new one"],
  text: [
    "MB of tasks, reports and history",
    "No new task or session, and no task grows. Hand-backs are taken up to twice this",
  ],
  images: ["MB of images and attachments", "No new one. A report says which image was left out"],
};

export const SERVICE_LIMITS = paragraphs(
  "## Rates",
  "All of a server's processes count together. `HANDBACK_RATE_FACTOR` multiplies each figure.\n" +
    "The processes share their counts four times a second, so a burst can briefly pass a limit. While Redis is down, each\n" +
    "process counts alone. Page loads have no rate limit.",
  table(
    ["What", "Limit", "Past it"],
    Object.entries(RATE_WORDS).map(([kind, [what, past]]) => {
      const { allowed, seconds } = RATES[kind as RateKind];
      return [what, `${allowed.toLocaleString("en")} in ${count(seconds, "second")}`, past];
    }),
  ),
  "## Quotas",
  `Each workspace has its own. A person can make a workspace while they are in fewer than ${TEAM_LIMITS.workspaces}, ` +
    `and be in ${TEAM_LIMITS.memberships}.\n` +
    "Quotas are exact, and leave out the search index. Lowering a quota deletes nothing.",
  table(
    ["What", "Default", "Set by", "Past it"],
    Object.entries(QUOTA_WORDS).map(([kind, [what, past]]) => {
      const [variable, usual] = QUOTA_SETTINGS[kind as QuotaKind];
      return [what, usual.toLocaleString("en"), `\`${variable}\``, past];
    }),
  ),
  "## Retention",
  "Tasks, sessions, reports, and their images and attachments are never pruned. One process prunes rows hourly, and uploads and the\n" +
    "activity log daily. It leaves alone the files of any workspace that the database does not know.",
  table(
    ["What", "Kept for"],
    [
      ...RETENTION.map(({ what, days }) => [what, count(days, "day")]),
      ["An entry of a workspace's activity log", count(ACTIVITY_DAYS, "day")],
      [
        "An upload that no call named, an attachment that no task has, or a file without its row",
        count(UNCLAIMED_MILLISECONDS / DAY, "day"),
      ],
    ],
  ),
);
