/** What a session runs with, and what it has used. */
import type { McpServer, ServerState } from "@handback/protocol/sessions/environment";
import { formatUsage } from "@handback/protocol/sessions/usage";
import type { ReactNode } from "react";
import type { SessionView } from "../../core/sessions/view-session.ts";
import { Fact, Facts } from "../kit/list.tsx";
import { Section } from "../kit/page.tsx";

const KINDS: Record<McpServer["kind"], string> = { server: "MCP servers", connector: "Connectors", plugin: "Plugins" };

const STATES: Record<ServerState, ReactNode> = {
  connected: null,
  failed: <span className="text-bad">failed</span>,
  needs_sign_in: <span className="text-warn">needs sign-in</span>,
  connecting: <span className="text-muted">connecting</span>,
};

const SOURCES = { agent: "As the agent says.", transcript: "As its transcript shows." };

export function SessionFacts({
  session: { environment, usage, model: chosen, effort },
}: {
  session: SessionView;
}): ReactNode {
  const model = environment?.model ?? chosen;
  if (!environment && !usage && !model && !effort) return null;
  return (
    <Section title="Model and tools" hint={environment && SOURCES[environment.source]}>
      <Facts>
        {model && <Fact name="Model">{model}</Fact>}
        {effort && <Fact name="Effort">{effort}</Fact>}
        {environment?.servers.length === 0 && <Fact name={KINDS.server}>No others</Fact>}
        {Object.entries(KINDS).map(([kind, title]) => {
          const servers = environment?.servers.filter((server) => server.kind === kind) ?? [];
          if (servers.length === 0) return null;
          return (
            <Fact key={kind} name={title}>
              {servers.map(({ name, state }) => (
                <p key={name}>
                  {name} {STATES[state]}
                </p>
              ))}
            </Fact>
          );
        })}
        {usage && <Fact name="Used">{formatUsage(usage)}</Fact>}
      </Facts>
    </Section>
  );
}
