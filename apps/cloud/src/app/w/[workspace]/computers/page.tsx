/** The person's computers. */

import { isLoopback } from "@handback/protocol/link/pairing";
import { clsx } from "clsx";
import { Smartphone } from "lucide-react";
import type { Metadata } from "next";
import type { ReactNode } from "react";
import { listOpenTerminals } from "../../../../core/sessions/browse-sessions.ts";
import { AddComputer } from "../../../../ui/computers/add-computer.tsx";
import { ComputerCard } from "../../../../ui/computers/computer-card.tsx";
import { OpenTerminals } from "../../../../ui/computers/open-terminals.tsx";
import { ButtonLink } from "../../../../ui/kit/link.tsx";
import { PageHeader } from "../../../../ui/kit/page.tsx";
import { withQuery } from "../../../../ui/kit/query.ts";
import { Watch } from "../../../../ui/live/live.tsx";
import { pathsIn } from "../../../../ui/paths.ts";
import {
  readComputers,
  readFactors,
  readProjects,
  type WorkspaceProps,
  workspaceContext,
} from "../../../_server/page-context.ts";

export const metadata: Metadata = { title: "Computers" };

export default async function ComputersPage({ params }: WorkspaceProps): Promise<ReactNode> {
  const ctx = await workspaceContext((await params).workspace);
  const [computers, projects, factors] = await Promise.all([readComputers(ctx), readProjects(ctx), readFactors(ctx)]);
  const authenticators = factors.authenticators.map(({ identity, name }) => ({ id: identity, name }));
  const open = await listOpenTerminals(
    ctx,
    computers.map(({ id }) => id),
  );
  const { phone, sessions } = pathsIn(ctx.workspaceId);
  const { url } = ctx.services.config;
  return (
    <>
      <Watch renderedAt={ctx.renderedAt} task session terminal command computer folder />
      <PageHeader title="Computers">
        <ButtonLink href={phone} variant="quiet">
          <Smartphone />
          Use it from your phone
        </ButtonLink>
      </PageHeader>
      <div className={clsx("mx-auto w-full space-y-4 px-4 py-6 md:px-5", computers.length < 2 && "max-w-2xl md:py-10")}>
        <p className="text-muted">
          Agents run on your own computers, and each decides for itself what it takes from elsewhere. Its settings
          change only there, or in a browser linked to it.
        </p>
        <div className="grid grid-cols-[repeat(auto-fit,minmax(min(23rem,100%),1fr))] items-start gap-4 empty:hidden">
          {computers.map((computer) => (
            <ComputerCard key={computer.id} computer={computer} projects={projects} authenticators={authenticators}>
              <OpenTerminals
                computer={computer}
                sessions={open.filter(({ computerId }) => computerId === computer.id)}
                href={withQuery(sessions, { computer: computer.id })}
              />
            </ComputerCard>
          ))}
        </div>
        <AddComputer serverUrl={url} isLocal={isLoopback(new URL(url))} phonePath={phone} computers={computers} />
      </div>
    </>
  );
}
