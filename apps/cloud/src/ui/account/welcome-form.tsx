"use client";
/** The first run: makes the owner's account, then goes on to link this browser to this computer. */
import { DEFAULT_TRUST } from "@handback/protocol/trust/settings";
import { type ReactNode, useRef, useState } from "react";
import { claimServerAction } from "../../app/_actions/accounts.ts";
import type { Claimed } from "../../core/accounts/claim-server.ts";
import { unwrap } from "../browser/result.ts";
import { useAttempt } from "../browser/use-attempt.ts";
import { forgetFragment, useFragment } from "../browser/use-fragment.ts";
import { Button } from "../kit/button.tsx";
import { buttonStyle } from "../kit/button-style.ts";
import { Form } from "../kit/form.tsx";
import { ErrorNotice, Notice } from "../kit/notice.tsx";
import { AccountFields, BLANK_ACCOUNT } from "./account-fields.tsx";
import { RemoteStartChoice } from "./remote-start-choice.tsx";
import { signInWithPassword } from "./sign-in-with-password.ts";

interface WelcomeFormProps {
  /** False when the server runs without a relay beside it. */
  pairsComputer: boolean;
  passwordLength: number;
}

export function WelcomeForm({ pairsComputer, passwordLength }: WelcomeFormProps): ReactNode {
  const secret = useFragment();
  const [account, setAccount] = useState(BLANK_ACCOUNT);
  const [remoteStart, setRemoteStart] = useState(DEFAULT_TRUST.remoteStart);
  const [finished, setFinished] = useState<Claimed>();
  const claimed = useRef<Claimed>(undefined);
  const { busy, error, run } = useAttempt();

  async function submit(): Promise<void> {
    // A server is claimed once, so a second try only signs in.
    claimed.current ??= await unwrap(claimServerAction({ ...account, remoteStart, secret: secret ?? "" }));
    await signInWithPassword(account.email, account.password);
    forgetFragment();
    setFinished(claimed.current);
    if (!claimed.current.problem) location.replace(claimed.current.next);
  }

  if (secret === "") {
    return (
      <Notice tone="warn">Open the whole link that Handback printed in its terminal, with the part after the #.</Notice>
    );
  }
  if (finished?.problem) {
    return (
      <>
        <Notice tone="warn">
          <p>{finished.problem}</p>
          <p>You can pair it under Computers.</p>
        </Notice>
        <a href={finished.next} className={buttonStyle("primary", "w-full")}>
          Continue
        </a>
      </>
    );
  }
  const isBusy = busy || finished !== undefined;
  return (
    <Form focus busy={isBusy} onSubmit={() => run(submit)}>
      <AccountFields values={account} onChange={setAccount} passwordLength={passwordLength} />
      {pairsComputer && <RemoteStartChoice value={remoteStart} onChange={setRemoteStart} />}
      <ErrorNotice error={error} />
      <Button type="submit" variant="primary" busy={isBusy} className="w-full">
        Create account
      </Button>
    </Form>
  );
}
