/** What a computer says about itself. The cloud keeps a copy to show, and decides nothing by it. */

import { z } from "zod";
import { checkName } from "../checks/results.ts";
import { encodedBytes, gitName, trustSettings } from "../commands/order.ts";
import { list, text } from "../input.ts";
import { LIMITS } from "../limits.ts";
import { APP_STATES, asHostName } from "../sessions/apps.ts";
import type { Agent } from "../tasks/vocabulary.ts";
import { AGENTS, PROGRAMS } from "../tasks/vocabulary.ts";
import { CREATE_MODES, HEALTHS } from "../worktrees/vocabulary.ts";

/** Far more projects or browsers than one computer has. */
const ENTRIES = 1000;

/** In milliseconds since 1970, by the computer's clock. */
const moment = z.int().min(0).max(Date.UTC(9999, 0));

export const deletedWorktree = z.object({
  id: gitName,
  name: gitName,
  deletedAt: moment,
  /** Whether uncommitted or unmerged work was saved under a git ref, which does not expire. */
  hasWork: z.boolean(),
  /** Null if none of its ignored files are kept. */
  filesKeptUntil: moment.nullable(),
});
export type DeletedWorktree = z.output<typeof deletedWorktree>;

/** A way in which a new worktree would differ from the user's own checkout. `mend` is a line to paste. */
export const shortcoming = z.object({ message: text(LIMITS.path), mend: text(LIMITS.path).nullable() });
export type Shortcoming = z.output<typeof shortcoming>;

/** `lag` is given if it is behind its upstream, as that was last fetched. */
const baseBranch = z.object({
  name: gitName,
  lag: z.object({ upstream: gitName, behind: z.int(), ahead: z.int() }).optional(),
});
export type BaseBranch = z.output<typeof baseBranch>;

/** For a project's folder that is in a git repository. */
const repository = z.object({
  /** `default` first, and none that is hidden. */
  worktrees: list(
    z.object({
      name: gitName,
      branch: gitName.nullable(),
      health: z.enum(HEALTHS),
      managed: z.boolean(),
      locked: z.literal(true).optional(),
    }),
    ENTRIES,
  ),
  /** The project's folder has no commit for a new branch to start from. */
  lacksCommit: z.literal(true).optional(),
  /** The most recent branches that a new worktree could use, to choose from. */
  freeBranches: list(z.object({ name: gitName, mode: z.enum(CREATE_MODES) }), LIMITS.list),
  /** The most recent that can be restored. A description that release 0.1.0 stored has none. */
  deleted: list(deletedWorktree, LIMITS.list).optional(),
  /**
   * The most recent branches that a task could have as its base, and the one that it gets unless it names one.
   * Both are left out where tasks get no worktrees.
   */
  bases: list(baseBranch, LIMITS.list).optional(),
  defaultBase: gitName.optional(),
});

const agents = list(
  z.object({ name: z.enum(AGENTS), mcpServers: list(text(LIMITS.name), LIMITS.list) }),
  AGENTS.length,
);

export const computerDescription = z.object({
  platform: text(LIMITS.name),
  version: text(LIMITS.name),
  /** What runs the relay's program when pasted into a terminal there, such as `handback`. */
  program: text(LIMITS.path),
  trust: trustSettings,
  /** The CLIs that it found, with the names of the user's MCP servers in each. */
  agents,
  folders: list(
    z.object({
      projectId: z.uuid(),
      folder: text(LIMITS.path),
      repository: repository.optional(),
      /** The CLIs that have further MCP servers there. No tool shows these, since the project may be another workspace's. */
      agents: agents.optional(),
      /** The CLIs that would first ask whether to trust the folder. */
      untrustedBy: list(z.enum(AGENTS), AGENTS.length).optional(),
      hasRunLine: z.literal(true).optional(),
      shortcomings: list(shortcoming, LIMITS.list).optional(),
      /** The names of the project's checks there. Their lines stay on the computer. */
      checks: list(checkName, LIMITS.checks).optional(),
      /** While it has none: lines from the relay's own table, chosen by what the repository has. */
      suggestedChecks: list(z.object({ name: checkName, line: text(LIMITS.title) }), LIMITS.checks).optional(),
    }),
    ENTRIES,
  ),
  /** What a session with no task runs unless another is chosen. */
  defaultAgent: z.enum(PROGRAMS),
  /** How many terminals may be open at once. */
  maxSessions: z.int().min(1),
  /** The name under which other devices reach it. */
  previewHost: z
    .string()
    .refine((host) => asHostName(host) === host)
    .optional(),
  /** The apps that are running. */
  apps: list(
    z.object({ sessionId: z.uuid(), run: z.int(), port: z.int().min(1).max(65_535), state: z.enum(APP_STATES) }),
    ENTRIES,
  ).optional(),
  /** The public keys of its linked browsers. */
  linkedBrowsers: list(encodedBytes, ENTRIES),
  /** The ids of the authenticators that it has accepted. */
  authenticators: list(encodedBytes, ENTRIES),
  /** The fingerprints of the passkeys that it has accepted. */
  passkeys: list(encodedBytes, ENTRIES),
});
export type ComputerDescription = z.output<typeof computerDescription>;

/** The user's own, and those of the project's folder. Undefined if the CLI was not found. */
export function serversFor(description: ComputerDescription, agent: Agent, projectId: string): string[] | undefined {
  const among = (agents: ComputerDescription["agents"] = []): string[] | undefined =>
    agents.find(({ name }) => name === agent)?.mcpServers;
  const folder = description.folders.find((entry) => entry.projectId === projectId);
  return among(description.agents)?.concat(among(folder?.agents) ?? []);
}
