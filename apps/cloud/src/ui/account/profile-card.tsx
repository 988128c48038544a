"use client";
import { posixQuoted } from "@handback/protocol/shell-word";
/** Who is signed in: their name and address, which they can change, and whether the address is verified. */
import { type ReactNode, useState } from "react";
import { changeAddressAction, changeNameAction, requestVerificationAction } from "../../app/_actions/accounts.ts";
import type { Profile } from "../../core/accounts/profile.ts";
import { unwrap } from "../browser/result.ts";
import { useDraft } from "../browser/use-draft.ts";
import { WorkButton } from "../kit/action-button.tsx";
import { Badge } from "../kit/badge.tsx";
import { CopyLine } from "../kit/copy-line.tsx";
import { TextField, VERBATIM } from "../kit/fields.tsx";
import { FormButton } from "../kit/form-button.tsx";
import { Notice } from "../kit/notice.tsx";
import { OwnPasswordField } from "./own-password-field.tsx";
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

function ChangeAddress({ hasMail, onDone }: { hasMail: boolean; onDone(email: string): void }): ReactNode {
  const draft = useDraft("address", { email: "" });
  const [password, setPassword] = useState("");

  async function submit(): Promise<void> {
    await unwrap(changeAddressAction({ ...draft.values, password }));
    onDone(draft.values.email.trim().toLowerCase());
    draft.reset();
  }

  return (
    <FormButton
      label="Change address"
      title="Change your address"
      submitLabel={hasMail ? "Send link" : "Save"}
      submit={submit}
      onClose={() => setPassword("")}
    >
      <p className="text-muted">
        {hasMail
          ? "A link is mailed to the new address. Nothing changes until you open it."
          : "You sign in with the new address at once. Teammates see it once this server's operator has confirmed it."}
      </p>
      <TextField label="New address" inputMode="email" required {...VERBATIM} {...draft.bind("email")} />
      <OwnPasswordField value={password} onChange={setPassword} />
    </FormButton>
  );
}

function Unconfirmed({ email, confirmedEmail }: Profile): ReactNode {
  return (
    <Notice tone="warn" title="Your new address is not confirmed">
      <p>Teammates still see and invite {confirmedEmail}. This server's operator confirms the new one with:</p>
      <CopyLine text={`handback-cloud admin set-email ${posixQuoted(confirmedEmail)} ${posixQuoted(email)}`} />
    </Notice>
  );
}

export function ProfileCard({ profile }: { profile: Profile }): ReactNode {
  const draft = useDraft("profile", { name: profile.name });
  const [wanted, setWanted] = useState<string>();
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
        <ChangeAddress hasMail={profile.canVerify} onDone={setWanted} />
        <SignOutButton />
      </div>
      {profile.canVerify && wanted && wanted !== profile.email && (
        <Notice tone="neutral">To finish, open the link in the mail to {wanted}.</Notice>
      )}
      {!profile.canVerify && profile.email !== profile.confirmedEmail && <Unconfirmed {...profile} />}
      {profile.canVerify && !profile.isVerified && <Verification email={profile.email} />}
    </>
  );
}
