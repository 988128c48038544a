"use client";
import { Pencil } from "lucide-react";
import type { ReactNode } from "react";
import { type Result, unwrap } from "../browser/result.ts";
import { useDraft } from "../browser/use-draft.ts";
import { TextField } from "./fields.tsx";
/** Gives something another name. */
import { FormButton } from "./form-button.tsx";

interface RenameProps<Choice> {
  name: string;
  /** Says which one it is. The action gets it with the new `name`. */
  choice: Choice;
  action: (input: NoInfer<Choice> & { name: string }) => Promise<Result<unknown>>;
}

export function RenameButton<Choice>({ name, choice, action: rename }: RenameProps<Choice>): ReactNode {
  const draft = useDraft(`rename:${JSON.stringify(choice)}`, { name });
  return (
    <FormButton
      label="Rename"
      variant="quiet"
      icon={<Pencil />}
      title={`Rename ${name}`}
      submitLabel="Rename"
      submit={() => unwrap(rename({ ...choice, ...draft.values }))}
      onClose={draft.reset}
    >
      <TextField label="Name" required {...draft.bind("name")} />
    </FormButton>
  );
}
