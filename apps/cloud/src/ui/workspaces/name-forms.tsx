"use client";
import { useRouter } from "next/navigation";
import type { ReactNode } from "react";
import { createWorkspaceAction, renameWorkspaceAction } from "../../app/_actions/workspaces.ts";
import type { WorkspaceView } from "../../core/workspaces/list-workspaces.ts";
import { unwrap } from "../browser/result.ts";
import { useAttempt } from "../browser/use-attempt.ts";
import { useDraft } from "../browser/use-draft.ts";
/** Names a new workspace, or renames one. */
import { ActionForm } from "../kit/action-form.tsx";
import { Button } from "../kit/button.tsx";
import { TextField } from "../kit/fields.tsx";
import { Form } from "../kit/form.tsx";
import { ErrorNotice } from "../kit/notice.tsx";
import { pathsIn } from "../paths.ts";

export function NewWorkspaceForm(): ReactNode {
  const router = useRouter();
  const draft = useDraft("new-workspace", { name: "" });

  async function submit(): Promise<void> {
    const id = await unwrap(createWorkspaceAction(draft.values, draft.requestId()));
    draft.forget();
    router.push(pathsIn(id).members);
  }

  return (
    <ActionForm focus label="Create workspace" submit={submit}>
      <TextField label="Name" placeholder="Your team or company" required {...draft.bind("name")} />
    </ActionForm>
  );
}

export function RenameForm({ workspace: { id, name } }: { workspace: WorkspaceView }): ReactNode {
  const draft = useDraft(`workspace:${id}`, { name });
  const { busy, error, run } = useAttempt();

  async function submit(): Promise<void> {
    await unwrap(renameWorkspaceAction(id, draft.values));
    draft.reset();
  }

  return (
    <Form busy={busy} onSubmit={() => run(submit)}>
      <div className="grid grid-cols-[1fr_auto] items-end gap-2">
        <TextField label="Name" required {...draft.bind("name")} />
        <Button type="submit" busy={busy} disabled={draft.values.name === name}>
          Rename
        </Button>
      </div>
      <ErrorNotice error={error} />
    </Form>
  );
}
