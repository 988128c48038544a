/** Tells the server what this computer has, whenever that changes. */

import { homedir } from "node:os";
import { setImmediate } from "node:timers/promises";
import { LIMITS } from "@handback/protocol/limits";
import type { ComputerDescription } from "@handback/protocol/link/description";
import type { Adapter, LaunchContext } from "../agents/adapter.ts";
import { ADAPTERS } from "../agents/adapters.ts";
import { programLine, VERSION } from "../installation.ts";
import { messageOf } from "../printable.ts";
import type { Environments } from "../programs/environment.ts";
import { findProgram } from "../programs/find-program.ts";
import type { Log } from "../store/log.ts";
import { acceptedFingerprints, requirePairing } from "../store/pairing.ts";
import type { Paths } from "../store/paths.ts";
import type { ProjectFolders } from "../store/project-folders.ts";
import type { Check } from "../store/project-settings.ts";
import type { Settings } from "../store/settings.ts";
import type { Repositories } from "../worktrees/repositories.ts";
import { suggestChecks } from "../worktrees/suggest-checks.ts";
import type { CloudLink } from "./cloud-link.ts";
import type { Connection } from "./connection.ts";
import { ShortcomingCache } from "./shortcoming-cache.ts";
import { type AgentFolder, isUntrusted, UntrustedFolders } from "./untrusted-folders.ts";

type Agents = ComputerDescription["agents"];

interface Parts {
  paths: Paths;
  settings: Settings;
  projects: Pick<ProjectFolders, "list">;
  runningApps(): ComputerDescription["apps"];
  browsers: { keys(computerId: string): string[] };
  environments: Pick<Environments, "general">;
  repositories: Pick<Repositories, "overviewOf">;
  link: Pick<CloudLink, "connection">;
  log: Log;
}

/** While it has no agent, someone is probably installing one. Each look runs a login shell. */
const LOOK_AGAIN_MILLISECONDS = 35_000;

/** With those of its MCP servers that are not `known`. */
function describeAgent(adapter: Adapter, context: LaunchContext, known: Agents = []): Agents[number] {
  const leftOut = known.find(({ name }) => name === adapter.agent)?.mcpServers ?? [];
  const names = adapter.userServers(context).map(({ name }) => name);
  const plain = new Set(names.filter((name) => name.length <= LIMITS.name && !/\p{Other}/u.test(name)));
  return {
    name: adapter.agent,
    mcpServers: [...plain].filter((name) => !leftOut.includes(name)).slice(0, LIMITS.list),
  };
}

export class Describer {
  private nextLook: NodeJS.Timeout | undefined;
  private agents: Agents = [];
  private agentsByFolder = new Map<string, Agents>();
  private suggestedChecks = new Map<string, Check[]>();
  private readonly shortcomings = new ShortcomingCache(() => this.describe());
  private readonly untrusted = new UntrustedFolders(() => this.describe());
  private sent: { connection: Connection; text: string } | undefined;

  constructor(private readonly parts: Parts) {}

  /** Looks for the CLIs again, which may take as long as a login shell does, and then describes. */
  async rescan(): Promise<void> {
    const { environments, settings, projects, log } = this.parts;
    try {
      const environment = await environments.general();
      this.shortcomings.environment = environment;
      const found = ADAPTERS.filter(({ agent }) => findProgram(settings.agent(agent).command, environment));
      this.agents = found.map((adapter) => describeAgent(adapter, { folder: homedir(), environment }));
      const byFolder = new Map<string, Agents>();
      const untrusted: AgentFolder[] = [];
      for (const { folder } of projects.list()) {
        // A CLI's file can run to megabytes and is read for each folder, so terminals get a turn in between.
        await setImmediate();
        const there = found.map((adapter) => describeAgent(adapter, { folder, environment }, this.agents));
        byFolder.set(
          folder,
          there.filter(({ mcpServers }) => mcpServers.length > 0),
        );
        untrusted.push(...found.map((adapter) => ({ adapter, context: { folder, environment } })).filter(isUntrusted));
      }
      this.untrusted.follow(untrusted);
      this.agentsByFolder = byFolder;
      this.suggestedChecks = new Map(projects.list().map(({ folder }) => [folder, suggestChecks(folder)]));
    } catch (error) {
      log(`Could not look for agents: ${messageOf(error)}`);
    }
    this.describe();
    clearTimeout(this.nextLook);
    if (this.agents.length > 0 || !this.parts.link.connection) return;
    this.nextLook = setTimeout(() => void this.rescan(), LOOK_AGAIN_MILLISECONDS).unref();
  }

  describe(): void {
    const { link, log } = this.parts;
    const { connection } = link;
    if (!connection) return;
    try {
      const description = this.gather(connection.pairing.computerId);
      const text = JSON.stringify(description);
      if (this.sent?.connection === connection && this.sent.text === text) return;
      connection.send({ type: "describe", description });
      this.sent = { connection, text };
    } catch (error) {
      log(`Could not describe this computer: ${messageOf(error)}`);
    }
  }

  private gather(computerId: string): ComputerDescription {
    const { paths, settings, projects, browsers, repositories } = this.parts;
    return {
      platform: process.platform,
      version: VERSION,
      program: programLine(paths.home),
      trust: settings.trust(),
      agents: this.agents,
      folders: projects.list().map((project) => ({
        projectId: project.id,
        folder: project.folder,
        repository: repositories.overviewOf(project.id),
        agents: this.agentsByFolder.get(project.folder),
        untrustedBy: this.untrusted.agentsFor(project.folder),
        hasRunLine: project.run ? true : undefined,
        shortcomings: this.shortcomings.of(project),
        ...(project.checks.length > 0
          ? { checks: project.checks.map(({ name }) => name) }
          : { suggestedChecks: this.suggestedChecks.get(project.folder) }),
      })),
      defaultAgent: settings.defaultAgent(),
      maxSessions: settings.maxSessions(),
      previewHost: settings.previewHost() || undefined,
      apps: this.parts.runningApps(),
      linkedBrowsers: browsers.keys(computerId),
      authenticators: requirePairing(paths).authenticators.map(({ id }) => id),
      passkeys: acceptedFingerprints(paths),
    };
  }
}
