"use client";
/** Makes an account on a server that sends no mail, and signs in. */
import { isRefusal, Refusal } from "@handback/protocol/refusal";
import { useRouter } from "next/navigation";
import { type ReactNode, useState } from "react";
import { signUpAction } from "../../app/_actions/accounts.ts";
import { unwrap } from "../browser/result.ts";
import { ActionForm } from "../kit/action-form.tsx";
import { AccountFields, BLANK_ACCOUNT } from "./account-fields.tsx";
import { signInPath } from "./return-path.ts";
import { signInWithPassword } from "./sign-in-with-password.ts";

interface SignUpProps {
  passwordLength: number;
  invited?: { token: string; email: string } | undefined;
}

function advise(problem: unknown): never {
  if (!isRefusal(problem)) throw problem;
  throw new Refusal(problem.code, `${problem.message} If you already have an account, sign in instead.`);
}

export function SignUpForm({ passwordLength, invited }: SignUpProps): ReactNode {
  const router = useRouter();
  const [account, setAccount] = useState({ ...BLANK_ACCOUNT, email: invited?.email ?? "" });

  async function submit(): Promise<void> {
    const next = await unwrap(signUpAction({ ...account, invitation: invited?.token }));
    const isSignedIn = await signInWithPassword(account.email, account.password).catch(advise);
    router.replace(isSignedIn ? next : signInPath(next));
  }

  return (
    <ActionForm focus wide label="Create account" submit={submit}>
      <AccountFields
        values={account}
        onChange={setAccount}
        passwordLength={passwordLength}
        isEmailFixed={invited !== undefined}
      />
    </ActionForm>
  );
}
