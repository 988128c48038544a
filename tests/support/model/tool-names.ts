// Lets one script run on any CLI, though each has its own names for the same tools.
import type { ModelRequest } from "./exchange.ts";

function has({ tools }: ModelRequest, name: string): boolean {
  return tools.some((tool) => tool.name === name);
}

/** The CLI's name for a Handback tool. Any other name is left as it is. */
export function toolName(request: ModelRequest, name: string): string {
  // Claude Code's own tools have capitals. Its first request may not list a server's, though it lets them be called.
  if (has(request, "Read") && /^(?!mcp__)[a-z]/.test(name)) return `mcp__handback__${name}`;
  return [`mcp__handback__${name}`, `handback-${name}`].find((known) => has(request, known)) ?? name;
}

export function commandCall(request: ModelRequest, command: string): [name: string, input: Record<string, unknown>] {
  if (!has(request, "exec_command"))
    return [has(request, "Bash") ? "Bash" : "bash", { command, description: "Run a command" }];
  // Codex asks only before a command that is to run outside its sandbox.
  const escalation = { sandbox_permissions: "require_escalated", justification: "Run a command?" };
  const asks = request.systemPrompt.includes("require_escalated");
  return ["exec_command", { cmd: command, login: false, ...(asks && escalation) }];
}
