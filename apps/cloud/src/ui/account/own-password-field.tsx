"use client";
/** Asks for the password again. An account that has none shows whose it is by a sign-in that was just made. */
import type { ReactNode } from "react";
import { useHasPassword } from "../browser/account.tsx";
import { TextField } from "../kit/fields.tsx";
import { signInPath } from "./return-path.ts";
import { leave } from "./sign-out-button.tsx";

interface OwnPasswordProps {
  label?: string;
  value: string;
  onChange(value: string): void;
}

export function OwnPasswordField({ label = "Your password", ...field }: OwnPasswordProps): ReactNode {
  if (useHasPassword()) {
    return <TextField label={label} type="password" autoComplete="current-password" required {...field} />;
  }
  return (
    <p className="col-span-full text-muted">
      You have no password, so this needs a sign-in or a code from the last few minutes.{" "}
      <button type="button" className="link" onClick={() => leave(signInPath(location.pathname))}>
        Sign in again
      </button>
    </p>
  );
}
