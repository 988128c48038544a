"use client";
import { useRouter } from "next/navigation";
/** The invitation whose token opened this tab. Signing in and signing up are both offered, whoever has an account. */
import { type ReactNode, useEffect, useState } from "react";
import { joinWorkspaceAction, readInvitationAction } from "../../app/_actions/workspaces.ts";
import { INVITATION_PATH, workspacePath } from "../../core/links.ts";
import type { ShownInvitation } from "../../core/workspaces/invitations.ts";
import { aRole } from "../../core/workspaces/roles.ts";
import { signInPath } from "../account/return-path.ts";
import { leave } from "../account/sign-out-button.tsx";
import { type SignUpOffer, SignUpWays } from "../account/sign-up-ways.tsx";
import { unwrap } from "../browser/result.ts";
import { useAttempt } from "../browser/use-attempt.ts";
import { useFragment } from "../browser/use-fragment.ts";
import { WorkButton } from "../kit/action-button.tsx";
import { ButtonLink } from "../kit/link.tsx";
import { ErrorNotice, Notice } from "../kit/notice.tsx";
import { Spinner } from "../kit/spinner.tsx";
import { LoneCard } from "../shell/lone-card.tsx";

interface InvitationProps {
  /** The address of whoever is signed in. */
  signedInAs: string | undefined;
  /** Given once a visitor has chosen to make an account. */
  offer: SignUpOffer | undefined;
}

type Reading = { token: string } & ({ found: ShownInvitation } | { dead: string });

async function read(token: string): Promise<Reading> {
  const answer = readInvitationAction({ token });
  const result = await answer;
  if (!result.ok && ["not_found", "invalid_input"].includes(result.code)) return { token, dead: result.message };
  return { token, found: await unwrap(answer) };
}

export function Invitation({ signedInAs, offer }: InvitationProps): ReactNode {
  const fragment = useFragment();
  const [reading, setReading] = useState<Reading>();
  const { error, run } = useAttempt();
  useEffect(() => {
    if (fragment) run(async () => setReading(await read(fragment)));
  }, [fragment, run]);

  const wayOut = <ButtonLink href="/">{signedInAs ? "Go to the Inbox" : "Sign in"}</ButtonLink>;
  if (fragment === "") {
    return (
      <LoneCard title="Open your invitation's link" lead="This tab has no invitation. Open the whole link again.">
        {wayOut}
      </LoneCard>
    );
  }
  if (!reading || reading.token !== fragment) {
    return <LoneCard title="Invitation">{error ? <ErrorNotice error={error} /> : <Spinner />}</LoneCard>;
  }
  if ("dead" in reading) {
    return (
      <LoneCard title="This link no longer works" lead={reading.dead}>
        {wayOut}
      </LoneCard>
    );
  }
  const { token } = reading;
  const { workspaceName, inviterName, email, role } = reading.found;
  if (offer) {
    return (
      <LoneCard title="Create an account" lead={`You will join ${workspaceName}.`}>
        <SignUpWays offer={offer} invited={{ token, email }} />
      </LoneCard>
    );
  }
  return (
    <LoneCard title={`Join ${workspaceName}`} lead={`${inviterName} invited ${email} as ${aRole(role)}.`}>
      <p className="text-muted">
        Its members share tasks, reports and images, and see your name and address. Your computers, terminals and code
        stay yours alone.
      </p>
      {!signedInAs && (
        <div className="grid grid-cols-2 gap-2">
          <ButtonLink href={signInPath(INVITATION_PATH)}>Sign in</ButtonLink>
          <ButtonLink href={`${INVITATION_PATH}?step=signup`} variant="primary">
            Create an account
          </ButtonLink>
        </div>
      )}
      {signedInAs === email && <JoinButton token={token} />}
      {signedInAs && signedInAs !== email && (
        <>
          <Notice tone="warn">
            You are signed in as {signedInAs}. Sign out to go on, or ask for an invitation to that address.
          </Notice>
          <SwitchAccountButton returnTo={INVITATION_PATH} />
        </>
      )}
    </LoneCard>
  );
}

function JoinButton({ token }: { token: string }): ReactNode {
  const router = useRouter();
  const join = async (): Promise<void> => router.replace(workspacePath(await unwrap(joinWorkspaceAction({ token }))));
  return (
    <div className="grid">
      <WorkButton label="Join workspace" variant="primary" work={join} />
    </div>
  );
}

function SwitchAccountButton({ returnTo }: { returnTo: string }): ReactNode {
  return (
    <div className="grid">
      <WorkButton label="Sign out" work={() => leave(returnTo)} />
    </div>
  );
}
