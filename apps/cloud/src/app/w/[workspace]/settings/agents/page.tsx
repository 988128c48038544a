/** The agents that can reach this workspace, and how to connect another. */
import type { Metadata } from "next";
import type { ReactNode } from "react";
import { listAgentTokens } from "../../../../../core/accounts/agent-tokens.ts";
import type { ComputerView } from "../../../../../core/computers/list-computers.ts";
import { ConnectGuide } from "../../../../../ui/agents/connect-guide.tsx";
import { NewTokenForm } from "../../../../../ui/agents/new-token-form.tsx";
import { TokenList } from "../../../../../ui/agents/token-list.tsx";
import { commandLine } from "../../../../../ui/computers/computer.ts";
import { Column, PageHeader, Section } from "../../../../../ui/kit/page.tsx";
import { Watch } from "../../../../../ui/live/live.tsx";
import { pathsIn } from "../../../../../ui/paths.ts";
import { readComputers, type WorkspaceProps, workspaceContext } from "../../../../_server/page-context.ts";

export const metadata: Metadata = { title: "Agents" };

/** A computer that runs Handback from a checkout has no `handback` on its PATH, so it needs a line of its own. */
function relaysOf(computers: ComputerView[]): { command: string; where: string }[] {
  if (computers.length === 0) return [{ command: commandLine(undefined, "mcp"), where: "a paired computer" }];
  const all = computers.map((computer) => ({ command: commandLine(computer, "mcp"), name: computer.name }));
  return [...new Set(all.map(({ command }) => command))].map((command) => {
    const names = all.filter((other) => other.command === command).map(({ name }) => name);
    return { command, where: names.join(", ") };
  });
}

export default async function AgentsPage({ params }: WorkspaceProps): Promise<ReactNode> {
  const ctx = await workspaceContext((await params).workspace);
  const all = await listAgentTokens(ctx);
  const grants = all.filter(({ isGrant }) => isGrant);
  const tokens = all.filter(({ isGrant }) => !isGrant);
  const { url } = ctx.services.config;
  return (
    <>
      <Watch renderedAt={ctx.renderedAt} computer />
      <PageHeader title="Agents" parent={{ label: "Settings", href: pathsIn(ctx.workspaceId).settings }} />
      <Column>
        <Section
          title="Connected agents"
          hint={grants.length === 0 && "None yet. An agent that you allow in the browser appears here."}
        >
          <TokenList tokens={grants} />
        </Section>
        <Section
          title="Connect an agent"
          hint="Lets an agent that you run yourself read, plan and work on tasks. Agents that you start from Handback need none of this."
        >
          <ConnectGuide serverUrl={url} relays={relaysOf(await readComputers(ctx))} />
        </Section>
        <Section
          title="Agent tokens"
          hint={`For an agent that cannot open a browser, such as one in CI. A token reaches ${ctx.workspace.name} only, and lasts until you revoke it.`}
        >
          <NewTokenForm workspaceId={ctx.workspaceId} serverUrl={url} tokens={tokens} />
          <TokenList tokens={tokens} />
        </Section>
      </Column>
    </>
  );
}
