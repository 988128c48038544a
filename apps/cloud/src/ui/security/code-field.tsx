"use client";
/** Takes an authenticator's code, a passkey's touch or, for someone who has lost those, a recovery code. */
import { type ReactNode, useState } from "react";
import { flushSync } from "react-dom";
import { explain } from "../browser/use-attempt.ts";
import { TextField } from "../kit/fields.tsx";
import { ErrorNotice } from "../kit/notice.tsx";
import { touchForAccount } from "./touch-for-account.ts";

interface EitherProps {
  value: string;
  onChange(value: string): void;
  onlyCodes?: boolean;
}

export function EitherCodeField({ value, onChange, onlyCodes }: EitherProps): ReactNode {
  const [isRecovery, setRecovery] = useState(false);
  const [touch, setTouch] = useState<string>();
  const [error, setError] = useState<string | null>(null);
  const isTouched = value === touch;

  /** The touch takes the code's place, and the form is sent with it. */
  async function sendTouch(form: HTMLFormElement | null): Promise<void> {
    setError(null);
    try {
      const given = JSON.stringify(await touchForAccount());
      flushSync(() => {
        setTouch(given);
        onChange(given);
      });
      form?.requestSubmit();
    } catch (problem) {
      setError(explain(problem));
    }
  }

  function switchCode(): void {
    setRecovery(!isRecovery);
    if (isTouched) onChange("");
  }

  return (
    <div className="space-y-1">
      {!isTouched && (
        <CodeField key={String(isRecovery)} autoFocus isRecovery={isRecovery} value={value} onChange={onChange} />
      )}
      <div className="flex gap-4 *:py-1 *:text-xs">
        {!onlyCodes && (
          <button type="button" className="link" onClick={({ currentTarget }) => sendTouch(currentTarget.form)}>
            Use a passkey
          </button>
        )}
        <button type="button" className="link" onClick={switchCode}>
          {isRecovery ? "Use the authenticator" : "Use a recovery code"}
        </button>
      </div>
      <ErrorNotice error={error} />
    </div>
  );
}

interface CodeFieldProps {
  value: string;
  onChange(value: string): void;
  /** A recovery code has letters, so a phone must not show only digits. */
  isRecovery?: boolean;
  autoFocus?: boolean;
}

export function CodeField({ isRecovery, ...rest }: CodeFieldProps): ReactNode {
  return (
    <TextField
      label={isRecovery ? "Recovery code" : "Code"}
      name="code"
      autoComplete="one-time-code"
      inputMode={isRecovery ? "text" : "numeric"}
      placeholder={isRecovery ? "XXXX-XXXX-XXXX" : "6 digits"}
      spellCheck={false}
      required
      className="font-mono"
      {...rest}
    />
  );
}
