"use client";
/** Makes the account for an address whose owner has opened the mailed link, and signs in. */
import { useRouter } from "next/navigation";
import { type ReactNode, useState } from "react";
import { finishSignUpAction } from "../../app/_actions/accounts.ts";
import { unwrap } from "../browser/result.ts";
import { forgetFragment } from "../browser/use-fragment.ts";
import { ActionForm } from "../kit/action-form.tsx";
import { AccountFields, BLANK_ACCOUNT } from "./account-fields.tsx";
import type { LinkFormProps } from "./mailed-link.tsx";
import { signInWithPassword } from "./sign-in-with-password.ts";

export function FinishSignUpForm({ email, passwordLength, ...link }: LinkFormProps): ReactNode {
  const router = useRouter();
  const [account, setAccount] = useState({ ...BLANK_ACCOUNT, email });

  async function submit(): Promise<void> {
    const next = await unwrap(finishSignUpAction({ ...link, name: account.name, password: account.password }));
    forgetFragment();
    await signInWithPassword(email, account.password);
    router.replace(next);
  }

  return (
    <ActionForm focus wide label="Create account" submit={submit}>
      <AccountFields values={account} onChange={setAccount} passwordLength={passwordLength} isEmailFixed />
    </ActionForm>
  );
}
