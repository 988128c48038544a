"use client";
/** Who is signed in: their name, which they can change, and whether their address is verified. */
import { type ReactNode, useState } from "react";
import { changeNameAction, requestVerificationAction } from "../../app/_actions/accounts.ts";
import type { Profile } from "../../core/accounts/profile.ts";
import { unwrap } from "../browser/result.ts";
import { useDraft } from "../browser/use-draft.ts";
import { WorkButton } from "../kit/action-button.tsx";
import { Badge } from "../kit/badge.tsx";
import { TextField } from "../kit/fields.tsx";
import { FormButton } from "../kit/form-button.tsx";
import { Notice } from "../kit/notice.tsx";
import { SignOutButton } from "./sign-out-button.tsx";

function Verification({ email }: { email: string }): ReactNode {
  const [isSent, setSent] = useState(false);
  if (isSent) return <Notice tone="good">A link is on its way to {email}.</Notice>;
  return (
    <Notice tone="warn" title="Your address is not verified">
      <p>Until it is, a forgotten password cannot be reset by mail.</p>
      <WorkButton label="Send me a link" work={() => unwrap(requestVerificationAction({})).then(() => setSent(true))} />
    </Notice>
  );
}

export function ProfileCard({ profile }: { profile: Profile }): ReactNode {
  const draft = useDraft("profile", { name: profile.name });
  return (
    <>
      <div className="card flex flex-wrap items-center gap-x-2 gap-y-3 px-4 py-3">
        <div className="min-w-0 flex-1 basis-56">
          <p className="font-medium">{profile.name}</p>
          <p className="flex flex-wrap items-center gap-x-2 text-muted">
            <span className="min-w-0">{profile.email}</span>
            {profile.isVerified && <Badge tone="good">Verified</Badge>}
          </p>
        </div>
        <FormButton
          label="Change name"
          title="Change your name"
          submitLabel="Save"
          submit={() => unwrap(changeNameAction(draft.values)).then(draft.reset)}
        >
          <TextField label="Name" autoComplete="name" required {...draft.bind("name")} />
        </FormButton>
        <SignOutButton />
      </div>
      {profile.canVerify && !profile.isVerified && <Verification email={profile.email} />}
    </>
  );
}
