/** Which MCP servers a computer says that an agent would have. */
import type { Agent } from "../tasks/vocabulary.ts";
import type { ComputerDescription } from "./description.ts";

/** The user's own, and those of the project's folder. Undefined if the CLI was not found. */
export function serversFor(description: ComputerDescription, agent: Agent, projectId: string): string[] | undefined {
  const among = (agents: ComputerDescription["agents"] = []): string[] | undefined =>
    agents.find(({ name }) => name === agent)?.mcpServers;
  const folder = description.folders.find((entry) => entry.projectId === projectId);
  return among(description.agents)?.concat(among(folder?.agents) ?? []);
}
