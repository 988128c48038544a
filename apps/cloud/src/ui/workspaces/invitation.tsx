"use client";
import { useRouter } from "next/navigation";
/** The invitation whose token opened this tab. What it offers does not depend on who has an account. */
import { type ReactNode, useEffect, useState } from "react";
import { joinWorkspaceAction, readInvitationAction } from "../../app/_actions/workspaces.ts";
import type { Profile } from "../../core/accounts/profile.ts";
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
  /** Of whoever is signed in. */
  profile: Profile | null;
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

export function Invitation({ profile, offer }: InvitationProps): ReactNode {
  const fragment = useFragment();
  const [reading, setReading] = useState<Reading>();
  const { error, run } = useAttempt();
  useEffect(() => {
    if (fragment) run(async () => setReading(await read(fragment)));
  }, [fragment, run]);

  const wayOut = <ButtonLink href="/">{profile ? "Go to the Inbox" : "Sign in"}</ButtonLink>;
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
  const { workspaceName, inviterName, email, role, makesAccount } = reading.found;
  if (offer && makesAccount) {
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
      {!profile && !makesAccount && (
        <>
          <p className="text-muted">
            This invitation cannot create an account. If you have none, ask this server's operator for one, and then
            open this link again.
          </p>
          <div className="grid">
            <ButtonLink href={signInPath(INVITATION_PATH)} variant="primary">
              Sign in
            </ButtonLink>
          </div>
        </>
      )}
      {!profile && makesAccount && (
        <div className="grid grid-cols-2 gap-2">
          <ButtonLink href={signInPath(INVITATION_PATH)}>Sign in</ButtonLink>
          <ButtonLink href={`${INVITATION_PATH}?step=signup`} variant="primary">
            Create an account
          </ButtonLink>
        </div>
      )}
      {profile?.confirmedEmail === email && <JoinButton token={token} />}
      {profile && profile.confirmedEmail !== email && (
        <>
          <Notice tone="warn">
            {profile.email === email
              ? `Nobody has confirmed that ${email} is yours. Ask this server's operator to, or ask for an invitation to ${profile.confirmedEmail}.`
              : `You are signed in as ${profile.email}. Sign out to go on, or ask for an invitation to ${profile.confirmedEmail}.`}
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
