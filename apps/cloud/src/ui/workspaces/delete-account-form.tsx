"use client";
/** Asks for the password, and once more whether the person means it. */
import { type ReactNode, useState } from "react";
import { deleteAccountAction } from "../../app/_actions/workspaces.ts";
import { OwnPasswordField } from "../account/own-password-field.tsx";
import { forgetDrafts } from "../browser/draft-storage.ts";
import { unwrap } from "../browser/result.ts";
import { useAttempt } from "../browser/use-attempt.ts";
import { Button } from "../kit/button.tsx";
import { Dialog } from "../kit/dialog.tsx";
import { Form } from "../kit/form.tsx";
import { ErrorNotice } from "../kit/notice.tsx";

export function DeleteAccountForm({ email }: { email: string }): ReactNode {
  const [password, setPassword] = useState("");
  const [isAsking, setAsking] = useState(false);
  const { busy, error, run } = useAttempt();

  function goAhead(): void {
    setAsking(false);
    run(async () => {
      await unwrap(deleteAccountAction({ password }));
      forgetDrafts();
      location.replace("/signin");
    });
  }

  const action = (
    <Button variant="danger" onClick={goAhead}>
      Delete account
    </Button>
  );
  return (
    <>
      <Form busy={busy} onSubmit={() => setAsking(true)}>
        <OwnPasswordField label="Password" value={password} onChange={setPassword} />
        <ErrorNotice error={error} />
        <Button type="submit" variant="danger" busy={busy}>
          Delete account
        </Button>
      </Form>
      <Dialog open={isAsking} onClose={() => setAsking(false)} title={`Delete ${email}?`} action={action}>
        <p className="text-muted">This cannot be undone.</p>
      </Dialog>
    </>
  );
}
