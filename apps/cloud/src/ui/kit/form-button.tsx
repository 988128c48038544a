"use client";
/** A button that opens a short form in a dialog. */
import { type ReactNode, useState } from "react";
import { useAttempt } from "../browser/use-attempt.ts";
import { Button, type ButtonProps } from "./button.tsx";
import { Dialog } from "./dialog.tsx";
import { Form } from "./form.tsx";
import { ErrorNotice } from "./notice.tsx";

interface FormButtonProps extends Pick<ButtonProps, "variant" | "icon"> {
  label: string;
  title: string;
  submitLabel: string;
  submit(): Promise<unknown>;
  /** Called after a success too. */
  onClose?(): void;
  children: ReactNode;
}

export function FormButton(props: FormButtonProps): ReactNode {
  const { label, title, submitLabel, submit, onClose, children, ...looks } = props;
  const [isOpen, setOpen] = useState(false);
  const { busy, error, run } = useAttempt();

  function close(): void {
    onClose?.();
    setOpen(false);
  }

  const send = (): void => run(() => submit().then(close));
  const action = (
    <Button variant="primary" busy={busy} onClick={send}>
      {submitLabel}
    </Button>
  );
  return (
    <>
      <Button {...looks} onClick={() => setOpen(true)}>
        {label}
      </Button>
      <Dialog open={isOpen} onClose={close} title={title} action={action}>
        <Form focus busy={busy} onSubmit={send}>
          {children}
          <ErrorNotice error={error} />
        </Form>
      </Dialog>
    </>
  );
}
