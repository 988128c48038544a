"use client";
/** Spends a verification link, at a press. The link is kept for the tab while its reader signs in. */
import { type ReactNode, useState } from "react";
import { verifyAddressAction } from "../../app/_actions/accounts.ts";
import { unwrap } from "../browser/result.ts";
import { forgetFragment, useFragment } from "../browser/use-fragment.ts";
import { ActionForm } from "../kit/action-form.tsx";
import { ButtonLink } from "../kit/link.tsx";
import { Notice } from "../kit/notice.tsx";
import { Spinner } from "../kit/spinner.tsx";
import { OtherWay } from "../shell/lone-card.tsx";
import { signInPath } from "./return-path.ts";

export function VerifyForm({ isSignedIn }: { isSignedIn: boolean }): ReactNode {
  const secret = useFragment();
  const [verified, setVerified] = useState<string>();

  if (secret === undefined) return <Spinner />;

  const submit = async (): Promise<void> => {
    setVerified(await unwrap(verifyAddressAction({ secret })));
    forgetFragment();
  };

  if (!isSignedIn)
    return (
      <div className="grid">
        <ButtonLink href={signInPath("/verify")} variant="primary">
          Sign in
        </ButtonLink>
      </div>
    );
  return (
    <>
      {verified ? (
        <Notice tone="good">Your address is verified. You sign in with {verified}.</Notice>
      ) : (
        <ActionForm focus wide label="Verify" submit={submit} />
      )}
      <OtherWay href="/" label="Go to your Inbox" />
    </>
  );
}
