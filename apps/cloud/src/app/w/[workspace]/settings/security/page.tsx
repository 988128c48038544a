/** Passkeys, two-factor, the password and the sign-ins. */
import type { Metadata } from "next";
import type { ReactNode } from "react";
import { relyingParty } from "../../../../../core/accounts/check-touch.ts";
import { listLinks } from "../../../../../core/accounts/identities.ts";
import { MIN_PASSWORD_LENGTH } from "../../../../../core/accounts/passwords.ts";
import { listSignIns } from "../../../../../core/accounts/sign-ins.ts";
import { LinkList } from "../../../../../ui/account/link-list.tsx";
import { Notice } from "../../../../../ui/kit/notice.tsx";
import { Column, PageHeader, Section } from "../../../../../ui/kit/page.tsx";
import { Watch } from "../../../../../ui/live/live.tsx";
import { pathsIn } from "../../../../../ui/paths.ts";
import { AddPasskey } from "../../../../../ui/security/add-passkey.tsx";
import { Enrol } from "../../../../../ui/security/enrol.tsx";
import { FactorList } from "../../../../../ui/security/factor-list.tsx";
import { PasskeyList } from "../../../../../ui/security/passkey-list.tsx";
import { PasswordForm } from "../../../../../ui/security/password-form.tsx";
import { SignInList } from "../../../../../ui/security/sign-in-list.tsx";
import { readComputers, readFactors, type WorkspaceProps, workspaceContext } from "../../../../_server/page-context.ts";

export const metadata: Metadata = { title: "Sign-in and two-factor" };

export default async function SecurityPage({ params }: WorkspaceProps): Promise<ReactNode> {
  const ctx = await workspaceContext((await params).workspace);
  const [factors, computers, signIns] = await Promise.all([readFactors(ctx), readComputers(ctx), listSignIns(ctx)]);
  const { links, hasFactor } = await listLinks(ctx);
  return (
    <>
      <Watch renderedAt={ctx.renderedAt} computer />
      <PageHeader
        title="Sign-in and two-factor"
        parent={{ label: "Settings", href: pathsIn(ctx.workspaceId).settings }}
      />
      <Column>
        <Section
          title="Passkeys"
          hint="Recommended. A touch signs you in and starts agents, and each computer checks it itself, without trusting this server."
        >
          <PasskeyList factors={factors} computers={computers} />
          {relyingParty(ctx.services) ? (
            <AddPasskey isFirst={!hasFactor} computers={computers} />
          ) : (
            <Notice tone="neutral">
              Browsers allow no passkeys at an IP address. Give HANDBACK_URL a host name, such as localhost.
            </Notice>
          )}
        </Section>
        <Section
          title="Two-factor"
          hint="A code from an authenticator app guards your sign-in, and lets other devices start agents on your computers."
        >
          <FactorList factors={factors} computers={computers} />
          <Enrol isFirst={!hasFactor} computers={computers} />
        </Section>
        <Section title="Password" hint="Changing it ends every other sign-in.">
          <PasswordForm passwordLength={MIN_PASSWORD_LENGTH} />
        </Section>
        {links.length > 0 && (
          <Section title="Linked accounts" hint="They stand in for your password. Two-factor still applies.">
            <LinkList links={links} hasFactor={hasFactor} />
          </Section>
        )}
        <Section title="Sign-ins">
          <SignInList signIns={signIns} currentId={ctx.actor.signInId} />
        </Section>
      </Column>
    </>
  );
}
