"use client";
import { Refusal } from "@handback/protocol/refusal";
import { useRouter } from "next/navigation";
import { type ReactNode, useState } from "react";
import { IMPORT_PATH } from "../../core/links.ts";
import { useDraft } from "../browser/use-draft.ts";
/** Makes a workspace from an exported one. */
import { ActionForm } from "../kit/action-form.tsx";
import { FileField, TextField } from "../kit/fields.tsx";
import { pathsIn } from "../paths.ts";

export function ImportForm(): ReactNode {
  const router = useRouter();
  const [file, setFile] = useState<File>();
  const draft = useDraft("import-workspace", { name: "" });
  const { name } = draft.values;

  async function submit(): Promise<void> {
    const query = new URLSearchParams({ ...(name.trim() && { name }), request: draft.requestId() });
    const response = await fetch(`${IMPORT_PATH}?${query}`, { method: "POST", body: file });
    const answer = await response.json();
    if (!response.ok) throw new Refusal("invalid_input", answer.error);
    draft.forget();
    const paths = pathsIn(answer.workspaceId);
    router.push(answer.unmatched.length > 0 ? paths.members : paths.projects);
  }

  return (
    <ActionForm label="Import workspace" variant="plain" submit={submit}>
      <FileField label="Exported file" required onChange={setFile} />
      <TextField label="Call it" placeholder="What it was called before" {...draft.bind("name")} />
    </ActionForm>
  );
}
