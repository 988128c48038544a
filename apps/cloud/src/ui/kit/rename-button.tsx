"use client";
/** Gives something another name. */
import { Pencil } from "lucide-react";
import { type ReactNode, useState } from "react";
import { type Result, unwrap } from "../browser/result.ts";
import { useAttempt } from "../browser/use-attempt.ts";
import { useDraft } from "../browser/use-draft.ts";
import { Button } from "./button.tsx";
import { Dialog } from "./dialog.tsx";
import { TextField } from "./fields.tsx";
import { Form } from "./form.tsx";
import { ErrorNotice } from "./notice.tsx";

interface RenameProps<Choice> {
  name: string;
  /** Says which one it is. The action gets it with the new `name`. */
  choice: Choice;
  action: (input: NoInfer<Choice> & { name: string }) => Promise<Result<unknown>>;
}

export function RenameButton<Choice>({ name, choice, action: rename }: RenameProps<Choice>): ReactNode {
  const [isOpen, setOpen] = useState(false);
  const draft = useDraft(`rename:${JSON.stringify(choice)}`, { name });
  const { busy, error, run } = useAttempt();

  function close(): void {
    draft.reset();
    setOpen(false);
  }

  function save(): void {
    run(async () => {
      await unwrap(rename({ ...choice, ...draft.values }));
      close();
    });
  }

  const action = (
    <Button variant="primary" busy={busy} onClick={save}>
      Rename
    </Button>
  );
  return (
    <>
      <Button variant="quiet" icon={<Pencil />} onClick={() => setOpen(true)}>
        Rename
      </Button>
      <Dialog open={isOpen} onClose={close} title={`Rename ${name}`} action={action}>
        <Form busy={busy} onSubmit={save}>
          <TextField label="Name" required {...draft.bind("name")} />
          <ErrorNotice error={error} />
        </Form>
      </Dialog>
    </>
  );
}
