/** Deleting the account, with what that does to each workspace. */
import type { Metadata } from "next";
import type { ReactNode } from "react";
import { type Fate, foreseeDeletion } from "../../../../../core/accounts/delete-account.ts";
import { Link } from "../../../../../ui/kit/link.tsx";
import { Notice } from "../../../../../ui/kit/notice.tsx";
import { Column, PageHeader, Section } from "../../../../../ui/kit/page.tsx";
import { Watch } from "../../../../../ui/live/live.tsx";
import { pathsIn } from "../../../../../ui/paths.ts";
import { DeleteAccountForm } from "../../../../../ui/workspaces/delete-account-form.tsx";
import { type WorkspaceProps, workspaceContext } from "../../../../_server/page-context.ts";

export const metadata: Metadata = { title: "Delete account" };

const FATES: Record<Fate, string> = {
  deleted: "Is deleted, with its tasks, reports and images.",
  left: "You leave it. What you wrote stays, under your name.",
  ownerless: "You are its only owner, and it has other members.",
};

export default async function DeleteAccountPage({ params }: WorkspaceProps): Promise<ReactNode> {
  const ctx = await workspaceContext((await params).workspace);
  const workspaces = await foreseeDeletion(ctx);
  return (
    <>
      <Watch renderedAt={ctx.renderedAt} members />
      <PageHeader title="Delete account" parent={{ label: "Settings", href: pathsIn(ctx.workspaceId).settings }} />
      <Column>
        <Section
          title="What happens"
          hint="Your sign-ins and agents' tokens end, and your computers are unpaired. Those that are online stop their agents. No file is touched."
        >
          <ul className="card divide-y">
            {workspaces.map(({ id, name, fate }) => (
              <li key={id} className="px-4 py-2.5">
                <p className="truncate font-medium">{name}</p>
                <p className="text-muted text-sm">
                  {FATES[fate]}{" "}
                  {fate === "ownerless" && (
                    <Link href={pathsIn(id).members} className="link">
                      Choose another owner
                    </Link>
                  )}
                </p>
              </li>
            ))}
          </ul>
        </Section>
        {workspaces.some(({ fate }) => fate === "ownerless") ? (
          <Notice tone="warn">
            A workspace always keeps an owner. Make someone else one, or delete it, and come back.
          </Notice>
        ) : (
          <DeleteAccountForm email={ctx.actor.email} />
        )}
      </Column>
    </>
  );
}
