"use client";
/** Asks for an email address and a password, then for a code if the account has two-factor. */
import { useRouter } from "next/navigation";
import { type ReactNode, useState } from "react";
import { useAttempt } from "../browser/use-attempt.ts";
import { Button } from "../kit/button.tsx";
import { TextField } from "../kit/fields.tsx";
import { Form } from "../kit/form.tsx";
import { ErrorNotice } from "../kit/notice.tsx";
import { EitherCodeField } from "../security/either-code-field.tsx";
import { EmailField } from "./account-fields.tsx";
import { signInWithPassword } from "./sign-in-with-password.ts";

export function SignInForm({ returnTo }: { returnTo: string }): ReactNode {
  const router = useRouter();
  const [email, setEmail] = useState("");
  const [password, setPassword] = useState("");
  const [code, setCode] = useState<string>();
  const { busy, error, run } = useAttempt();

  async function submit(): Promise<void> {
    if (await signInWithPassword(email, password, code)) router.replace(returnTo);
    else setCode("");
  }

  return (
    <Form focus busy={busy} onSubmit={() => run(submit)}>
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
      <ErrorNotice error={error} />
      <Button type="submit" variant="primary" busy={busy} className="w-full">
        Sign in
      </Button>
    </Form>
  );
}
