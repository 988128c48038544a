/** One computer, as it describes itself. */

import type { AuthenticatorIdentity, ProjectIdentity } from "@handback/protocol/commands/order";
import type { ComputerDescription } from "@handback/protocol/link/description";
import { DOER_NAMES } from "@handback/protocol/tasks/vocabulary";
import { Monitor, Star, Trash2 } from "lucide-react";
import type { ReactNode } from "react";
import { makeDefaultComputerAction, removeComputerAction, renameComputerAction } from "../../app/_actions/computers.ts";
import type { ComputerView } from "../../core/computers/list-computers.ts";
import { ActionButton } from "../kit/action-button.tsx";
import { Badge } from "../kit/badge.tsx";
import { Link } from "../kit/link.tsx";
import { Fact, Facts } from "../kit/list.tsx";
import { RenameButton } from "../kit/rename-button.tsx";
import { TimeAgo } from "../kit/time-ago.tsx";
import { pathsIn } from "../paths.ts";
import { Acceptance } from "./acceptance.tsx";
import { folderOn } from "./computer.ts";
import { PinnedIdentity } from "./identity.tsx";
import { LinkState } from "./link-state.tsx";
import { ComputerPasskeys } from "./passkey-acceptance.tsx";
import { OfflineNotice, Presence } from "./presence.tsx";
import { TrustButton } from "./trust-button.tsx";
import { REMOTE_START_WORDS, TWO_FACTOR_WORDS } from "./trust-words.ts";

const PLATFORM_NAMES: Record<string, string> = { linux: "Linux", darwin: "macOS", win32: "Windows" };

interface ComputerCardProps {
  computer: ComputerView;
  projects: readonly ProjectIdentity[];
}

function Folders({ computer, projects }: ComputerCardProps): ReactNode {
  const here = projects.filter((project) => folderOn(computer, project.id));
  if (here.length === 0) return <span className="text-muted">None yet</span>;
  return here.map((project) => (
    <p key={project.id} className="flex flex-wrap items-baseline gap-x-2">
      <Link href={pathsIn(project.workspaceId).folders(project.key)} className="link">
        {project.name}
      </Link>
      <code className="text-muted text-xs">{folderOn(computer, project.id)}</code>
    </p>
  ));
}

function Setting({ name, value, meaning }: { name: string; value: string; meaning: string }): ReactNode {
  return (
    <Fact name={name}>
      <code className="mr-1 rounded bg-hover px-1 py-px text-xs">{value}</code>{" "}
      <span className="text-muted">{meaning}</span>
    </Fact>
  );
}

function Described({ description }: { description: ComputerDescription }): ReactNode {
  const { agents, trust, platform, version } = description;
  return (
    <>
      <Fact name="Agents">
        {agents.length === 0 && "None found. Install Claude Code, Codex, Copilot or Pi there."}
        {agents.map(({ name, mcpServers }) => (
          <p key={name}>
            {DOER_NAMES[name]}
            {mcpServers.length > 0 && <span className="text-muted"> with {mcpServers.join(", ")}</span>}
          </p>
        ))}
      </Fact>
      <Setting name="remote-start" value={trust.remoteStart} meaning={REMOTE_START_WORDS[trust.remoteStart].meaning} />
      <Setting name="two-factor" value={trust.twoFactor} meaning={TWO_FACTOR_WORDS[trust.twoFactor]} />
      <Fact name="Relay">{`${version} on ${PLATFORM_NAMES[platform] ?? platform}`}</Fact>
    </>
  );
}

const REMOVAL =
  "Its link is cut at once, and its sessions show as stopped. Agents that run there go on unconnected, so stop them first. To use it again, pair it again.";

export function ComputerCard({
  computer,
  projects,
  authenticators,
  children,
}: ComputerCardProps & { authenticators: readonly AuthenticatorIdentity[]; children: ReactNode }): ReactNode {
  const choice = { computerId: computer.id };
  return (
    <section aria-label={computer.name} className="card">
      <header className="flex items-center gap-2.5 border-b px-4 py-3">
        <Monitor className="text-muted" />
        <h2 className="mr-auto truncate font-semibold text-base">{computer.name}</h2>
        {!computer.online && computer.lastSeenAt && (
          <span className="shrink-0 text-muted text-xs">
            Seen <TimeAgo at={computer.lastSeenAt} />
          </span>
        )}
        {computer.isDefault && <Badge tone="accent">Default</Badge>}
        <Presence computer={computer} />
      </header>
      <div className="space-y-4 p-4">
        <OfflineNotice computer={computer} meaning="No agent can start on it." />
        {children}
        <Facts>
          <Fact name="This browser">
            <LinkState computer={computer} />
          </Fact>
          <Fact name="Folders">
            <Folders computer={computer} projects={projects} />
          </Fact>
          {computer.description && <Described description={computer.description} />}
          {computer.description && (
            <Fact name="Passkeys">
              <ComputerPasskeys computer={computer} />
            </Fact>
          )}
          {computer.description && authenticators.length > 0 && (
            <Fact name="Authenticators">
              <div className="space-y-2">
                {authenticators.map((authenticator) => (
                  <Acceptance
                    key={authenticator.id}
                    computer={computer}
                    authenticator={authenticator}
                    label={authenticator.name}
                  />
                ))}
              </div>
            </Fact>
          )}
          <Fact name="Fingerprint">
            <PinnedIdentity computer={computer} />
          </Fact>
        </Facts>
      </div>
      <footer className="grid grid-cols-2 justify-items-start border-t p-1.5 md:flex md:flex-wrap">
        <TrustButton computer={computer} variant="quiet" />
        <RenameButton name={computer.name} choice={choice} action={renameComputerAction} />
        {!computer.isDefault && (
          <ActionButton
            label="Make default"
            variant="quiet"
            icon={<Star />}
            action={makeDefaultComputerAction.bind(null, choice)}
          />
        )}
        <ActionButton
          label="Remove"
          variant="quiet"
          icon={<Trash2 />}
          confirm={{ title: `Remove ${computer.name}?`, text: REMOVAL, variant: "danger" }}
          action={removeComputerAction.bind(null, choice)}
        />
      </footer>
    </section>
  );
}
