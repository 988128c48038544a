"use client";
import { type ReactNode, useState } from "react";
import { changePasswordAction } from "../../app/_actions/security.ts";
import { NewPasswordField } from "../account/account-fields.tsx";
import { OwnPasswordField } from "../account/own-password-field.tsx";
import { useHasPassword } from "../browser/account.tsx";
import { unwrap } from "../browser/result.ts";
/** Changes the password, or adds the first. Nothing typed here is kept as a draft. */
import { ActionForm } from "../kit/action-form.tsx";
import { Notice } from "../kit/notice.tsx";
import { SIGNS_OUT_OTHERS } from "./signs-out.ts";

export function PasswordForm({ passwordLength }: { passwordLength: number }): ReactNode {
  const hasPassword = useHasPassword();
  const [current, setCurrent] = useState("");
  const [password, setPassword] = useState("");
  const [isChanged, setChanged] = useState(false);

  async function submit(): Promise<void> {
    await unwrap(changePasswordAction({ current, password }));
    setCurrent("");
    setPassword("");
    setChanged(true);
  }

  return (
    <ActionForm label={hasPassword ? "Change password" : "Add password"} variant="plain" submit={submit}>
      <div className="grid gap-x-3 gap-y-5 md:grid-cols-2">
        <OwnPasswordField label="Current password" value={current} onChange={setCurrent} />
        <NewPasswordField leastLength={passwordLength} value={password} onChange={setPassword} />
      </div>
      {password && <p className="text-muted">{SIGNS_OUT_OTHERS}</p>}
      {isChanged && !current && (
        <Notice tone="good">Your password is changed, and every other sign-in has ended.</Notice>
      )}
    </ActionForm>
  );
}
