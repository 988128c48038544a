/** OAuth's authorization endpoint: asks whoever is signed in whether an agent may connect. */
import { isRefusal } from "@handback/protocol/refusal";
import type { Metadata } from "next";
import type { ReactNode } from "react";
import { askConsent } from "../../../core/oauth/consent.ts";
import { listWorkspaces } from "../../../core/workspaces/list-workspaces.ts";
import { ConsentForm } from "../../../ui/agents/consent-form.tsx";
import { Notice } from "../../../ui/kit/notice.tsx";
import { LoneCard } from "../../../ui/shell/lone-card.tsx";
import { accountContext } from "../../_server/page-context.ts";

export const metadata: Metadata = { title: "Connect an agent" };

export default async function ConsentPage({ searchParams }: { searchParams: Promise<object> }): Promise<ReactNode> {
  const ctx = await accountContext();
  try {
    const consent = await askConsent(ctx, { ...(await searchParams) });
    return (
      <LoneCard title="Connect an agent?" lead="Allow it only if you began this yourself, just now.">
        <ConsentForm consent={consent} email={ctx.actor.email} workspaces={await listWorkspaces(ctx)} />
      </LoneCard>
    );
  } catch (error) {
    if (!isRefusal(error)) throw error;
    return (
      <LoneCard title="This agent cannot connect" lead="It was given no access. Connect again from the agent.">
        <Notice tone="bad">{error.message}</Notice>
      </LoneCard>
    );
  }
}
