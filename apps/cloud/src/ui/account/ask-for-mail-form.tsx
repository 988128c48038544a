"use client";
/** Asks for an address to mail a link to. It says the same afterwards whether or not that address is registered. */
import { type ReactNode, useState } from "react";
import { type Result, unwrap } from "../browser/result.ts";
import { ActionForm } from "../kit/action-form.tsx";
import { Button } from "../kit/button.tsx";
import { Notice } from "../kit/notice.tsx";
import { EmailField } from "./account-fields.tsx";

interface AskForMailProps {
  action(input: { email: string; invitation: string | undefined }): Promise<Result<void>>;
  /** What to expect, once it is asked for. */
  promise: string;
  invited?: { token: string; email: string } | undefined;
}

export function AskForMailForm({ action, promise, invited }: AskForMailProps): ReactNode {
  const [email, setEmail] = useState(invited?.email ?? "");
  const [isSent, setSent] = useState(false);

  async function submit(): Promise<void> {
    await unwrap(action({ email, invitation: invited?.token }));
    setSent(true);
  }

  if (!isSent) {
    return (
      <ActionForm focus wide label="Send me a link" submit={submit}>
        <EmailField value={email} onChange={invited ? undefined : setEmail} />
      </ActionForm>
    );
  }
  return (
    <Notice tone="good" title={`Check ${email}`}>
      <p>{promise} If nothing comes in a few minutes, look in your spam.</p>
      <Button onClick={() => setSent(false)}>Try again</Button>
    </Notice>
  );
}
