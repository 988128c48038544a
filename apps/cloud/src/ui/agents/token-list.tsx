/** Tokens or connected agents, each with its last use and a way to revoke it. */
import { KeyRound, Plug } from "lucide-react";
import type { ReactNode } from "react";
import { revokeAgentTokenAction } from "../../app/_actions/agents.ts";
import type { AgentTokenView } from "../../core/accounts/agent-tokens.ts";
import { ActionButton } from "../kit/action-button.tsx";
import { TimeAgo } from "../kit/time-ago.tsx";

function TokenRow({ token }: { token: AgentTokenView }): ReactNode {
  const { id, name, isGrant, publisher, createdAt, lastUsedAt } = token;
  const Icon = isGrant ? Plug : KeyRound;
  const text = isGrant ? "It loses access at once." : "Agents that use this token lose access at once.";
  return (
    <li className="flex items-center gap-3 py-2.5 pr-2 pl-4">
      <Icon className="text-muted" />
      <div className="min-w-0 flex-1">
        <p className="truncate font-medium">{name}</p>
        <p className="text-muted text-xs">
          {publisher && `Named by ${publisher}. `}
          {isGrant ? "Connected" : "Made"} <TimeAgo at={createdAt} />, {lastUsedAt ? "used " : "never used"}
          {lastUsedAt && <TimeAgo at={lastUsedAt} />}
        </p>
      </div>
      <ActionButton
        label="Revoke"
        variant="quiet"
        confirm={{ title: `Revoke ${name}?`, text, variant: "danger" }}
        action={revokeAgentTokenAction.bind(null, { tokenId: id })}
      />
    </li>
  );
}

export function TokenList({ tokens }: { tokens: AgentTokenView[] }): ReactNode {
  if (tokens.length === 0) return null;
  return (
    <ul className="card divide-y">
      {tokens.map((token) => (
        <TokenRow key={token.id} token={token} />
      ))}
    </ul>
  );
}
