/** What a phone needs in order to start agents, ticked off as it is done. */
import type { Metadata } from "next";
import type { ReactNode } from "react";
import { Acceptance } from "../../../../../ui/computers/acceptance.tsx";
import { hasAccepted, hasAcceptedPasskey } from "../../../../../ui/computers/computer.ts";
import { HttpsGuide } from "../../../../../ui/computers/https-guide.tsx";
import { PasskeyAcceptance } from "../../../../../ui/computers/passkey-acceptance.tsx";
import { TrustButton } from "../../../../../ui/computers/trust-button.tsx";
import { ChecklistStep } from "../../../../../ui/kit/checklist.tsx";
import { CopyLine } from "../../../../../ui/kit/copy-line.tsx";
import { ButtonLink } from "../../../../../ui/kit/link.tsx";
import { Column, PageHeader, Section } from "../../../../../ui/kit/page.tsx";
import { QrCode } from "../../../../../ui/kit/qr-code.tsx";
import { Watch } from "../../../../../ui/live/live.tsx";
import { pathsIn } from "../../../../../ui/paths.ts";
import { readComputers, readFactors, type WorkspaceProps, workspaceContext } from "../../../../_server/page-context.ts";

export const metadata: Metadata = { title: "Use it from your phone" };

export default async function PhonePage({ params }: WorkspaceProps): Promise<ReactNode> {
  const ctx = await workspaceContext((await params).workspace);
  const paths = pathsIn(ctx.workspaceId);
  const { url, port } = ctx.services.config;
  const [{ authenticators, passkeys }, computers] = await Promise.all([readFactors(ctx), readComputers(ctx)]);
  const isHttps = url.startsWith("https:");
  const hasFactor = authenticators.length + passkeys.length > 0;
  const accepting = computers.filter(
    (computer) =>
      authenticators.some(({ identity }) => hasAccepted(computer, identity)) ||
      passkeys.some(({ fingerprint }) => fingerprint && hasAcceptedPasskey(computer, fingerprint)),
  );
  const isReady = accepting.some(({ description }) => description?.trust.remoteStart === "auto");
  const isAuto =
    accepting.length > 0 ? isReady : computers.some(({ description }) => description?.trust.remoteStart === "auto");
  return (
    <>
      <Watch renderedAt={ctx.renderedAt} computer />
      <PageHeader title="Use it from your phone" parent={{ label: "Settings", href: paths.settings }} />
      <Column>
        <div className="card divide-y">
          <ChecklistStep number={1} title="Put the server behind HTTPS" isDone={isHttps}>
            {isHttps ? (
              <p className="text-muted">
                It is at {url}. A browser that was linked at an earlier address links again under Computers.
              </p>
            ) : (
              <HttpsGuide port={port} />
            )}
          </ChecklistStep>
          <ChecklistStep number={2} title="Turn on two-factor" isDone={hasFactor}>
            <p className="text-muted">A passkey, or else a code, shows your computer that it is you who asks.</p>
            {!hasFactor && <ButtonLink href={paths.security}>Set up two-factor</ButtonLink>}
          </ChecklistStep>
          <ChecklistStep number={3} title="Accept it on your computer" isDone={accepting.length > 0}>
            <p className="text-muted">So that someone with your password cannot use one of their own.</p>
            {computers.length === 0 && <ButtonLink href={paths.computers}>Add a computer</ButtonLink>}
            {computers.flatMap((computer) =>
              passkeys.map(
                ({ fingerprint, name }) =>
                  fingerprint && (
                    <PasskeyAcceptance
                      key={computer.id + fingerprint}
                      computer={computer}
                      fingerprint={fingerprint}
                      label={`${name} on ${computer.name}`}
                    />
                  ),
              ),
            )}
            {computers.flatMap((computer) =>
              authenticators.map(({ identity, name }) => (
                <Acceptance
                  key={computer.id + identity}
                  computer={computer}
                  authenticator={{ id: identity, name }}
                  label={`${name} on ${computer.name}`}
                />
              )),
            )}
          </ChecklistStep>
          <ChecklistStep number={4} title="Let it start while you are away" isDone={isAuto}>
            <p className="text-muted">
              With <code>remote-start</code> at <code>auto</code>, a start that has a touch or a code runs without
              anyone at the computer.
            </p>
            {computers.map((computer) => (
              <div key={computer.id} className="flex items-center justify-between gap-3">
                <p>
                  {computer.name}:{" "}
                  {computer.description ? (
                    <code>{computer.description.trust.remoteStart}</code>
                  ) : (
                    "has not connected yet"
                  )}
                </p>
                <TrustButton computer={computer} />
              </div>
            ))}
          </ChecklistStep>
        </div>
        <Section
          title="Open it on your phone"
          hint={
            isHttps
              ? "Scan this, and sign in with your passkey, or your password and a code."
              : "A QR code of the address shows here once it is HTTPS."
          }
        >
          {isHttps && (
            <>
              <QrCode text={url} label={`QR code of ${url}`} />
              <CopyLine text={url} label="address" />
            </>
          )}
        </Section>
      </Column>
    </>
  );
}
