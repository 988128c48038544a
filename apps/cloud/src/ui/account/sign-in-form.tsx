"use client";
import { useRouter } from "next/navigation";
import { type ReactNode, useState } from "react";
/** Asks for an email address and a password, then for a code if the account has two-factor. */
import { ActionForm } from "../kit/action-form.tsx";
import { TextField } from "../kit/fields.tsx";
import { EitherCodeField } from "../security/code-field.tsx";
import { EmailField } from "./account-fields.tsx";
import { signInWithPassword } from "./sign-in-with-password.ts";

export function SignInForm({ returnTo }: { returnTo: string }): ReactNode {
  const router = useRouter();
  const [email, setEmail] = useState("");
  const [password, setPassword] = useState("");
  const [code, setCode] = useState<string>();

  async function submit(): Promise<void> {
    if (await signInWithPassword(email, password, code)) router.replace(returnTo);
    else setCode("");
  }

  return (
    <ActionForm focus wide label="Sign in" submit={submit}>
      <EmailField value={email} onChange={setEmail} />
      <TextField
        label="Password"
        name="password"
        type="password"
        autoComplete="current-password"
        required
        value={password}
        onChange={setPassword}
      />
      {code !== undefined && <EitherCodeField value={code} onChange={setCode} />}
    </ActionForm>
  );
}
