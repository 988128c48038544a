"use client";
/** Chooses a new password, with a code if the account has two-factor, and signs in. */
import { useRouter } from "next/navigation";
import { type ReactNode, useState } from "react";
import { finishResetAction } from "../../app/_actions/accounts.ts";
import { unwrap } from "../browser/result.ts";
import { needsCode, showWrongCode } from "../browser/use-attempt.ts";
import { forgetFragment } from "../browser/use-fragment.ts";
import { ActionForm } from "../kit/action-form.tsx";
import { EitherCodeField } from "../security/code-field.tsx";
import { EmailField, NewPasswordField } from "./account-fields.tsx";
import type { LinkFormProps } from "./mailed-link.tsx";

export function ResetForm({ secret, email, passwordLength }: LinkFormProps): ReactNode {
  const router = useRouter();
  const [password, setPassword] = useState("");
  const [code, setCode] = useState<string>();

  async function submit(): Promise<void> {
    try {
      await unwrap(finishResetAction({ secret, password, code }));
    } catch (problem) {
      return needsCode(problem) && code === undefined ? setCode("") : showWrongCode(problem);
    }
    forgetFragment();
    router.replace("/");
  }

  return (
    <ActionForm focus wide label="Set password" submit={submit}>
      <EmailField value={email} />
      <NewPasswordField leastLength={passwordLength} value={password} onChange={setPassword} />
      {code !== undefined && <EitherCodeField value={code} onChange={setCode} />}
    </ActionForm>
  );
}
