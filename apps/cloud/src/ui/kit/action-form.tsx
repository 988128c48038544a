"use client";
/** A form that runs one action, with the reason for a failure and its button below the fields. */
import type { ReactNode } from "react";
import { useAttempt } from "../browser/use-attempt.ts";
import { Button, type ButtonProps } from "./button.tsx";
import { Form } from "./form.tsx";
import { ErrorNotice } from "./notice.tsx";
import { ThumbBar } from "./page.tsx";

interface ActionFormProps {
  label: string;
  submit(): Promise<void>;
  /** Adds a Cancel button. */
  onCancel?(): void;
  /** Puts the cursor in the first field. */
  focus?: boolean;
  /** The button takes the whole width. */
  wide?: boolean;
  /** It is what its page is for, so on a phone its button lies under the thumb. */
  isPage?: boolean;
  variant?: ButtonProps["variant"];
  children?: ReactNode;
}

export function ActionForm(props: ActionFormProps): ReactNode {
  const { label, submit, onCancel, focus, wide, isPage, variant = "primary", children } = props;
  const { busy, error, run } = useAttempt();
  const buttons = (
    <>
      <Button type="submit" variant={variant} busy={busy} className={wide ? "w-full" : undefined}>
        {label}
      </Button>
      {onCancel && <Button onClick={onCancel}>Cancel</Button>}
    </>
  );
  return (
    <Form focus={focus} busy={busy} onSubmit={() => run(submit)}>
      {children}
      <ErrorNotice error={error} />
      {isPage ? (
        <ThumbBar endsForm>{buttons}</ThumbBar>
      ) : (
        <div className={onCancel && "flex gap-2 max-md:flex-row-reverse max-md:*:flex-1"}>{buttons}</div>
      )}
    </Form>
  );
}
