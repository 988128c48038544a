"use client";
/** Makes a worktree, on a new branch or on one that is checked out nowhere. */
import type { ReactNode } from "react";
import { useDispatch } from "../browser/use-dispatch.ts";
import { useDraft } from "../browser/use-draft.ts";
import { OrderDialog } from "../computers/order-dialog.tsx";
import { Select, TextField, VERBATIM } from "../kit/fields.tsx";
import type { ProjectFolder } from "./project-folder.ts";

export function CreateDialog({ folder, onClose }: { folder: ProjectFolder; onClose(): void }): ReactNode {
  const { project, computer, repository } = folder;
  const draft = useDraft(`new-worktree:${project.id}:${computer.id}`, { name: "", existing: "", branch: "" });
  const dispatcher = useDispatch(computer, "steer");
  const free = (repository?.freeBranches ?? []).map((branch) => ({
    ...branch,
    value: `${branch.mode}:${branch.name}`,
  }));
  const existing = free.find(({ value }) => value === draft.values.existing);
  const branch = existing?.name ?? draft.values.branch.trim();

  function create(): void {
    const name = draft.values.name.trim() || undefined;
    dispatcher.dispatch({ type: "create_worktree", project, branch, mode: existing?.mode ?? "new", name }, () => {
      draft.forget();
      onClose();
    });
  }

  const options = [
    { value: "", label: "A new branch" },
    ...free.map(({ value, name, mode }) => ({ value, label: mode === "track_remote" ? `${name} (remote)` : name })),
  ];
  return (
    <OrderDialog
      title={`New worktree on ${computer.name}`}
      label="Create worktree"
      kind="change"
      isHeld={!branch}
      {...{ computer, dispatcher, onClose }}
      onSubmit={create}
    >
      {free.length > 0 && (
        <Select label="Check out" options={options} {...draft.bind("existing")} value={existing?.value ?? ""} />
      )}
      {!existing && (
        <TextField
          label="Branch"
          hint="It starts from the commit that the project's folder is on."
          placeholder="fix-sign-in"
          {...VERBATIM}
          {...draft.bind("branch")}
        />
      )}
      <TextField label="Name" hint="Left empty, it is named after its branch." {...VERBATIM} {...draft.bind("name")} />
    </OrderDialog>
  );
}
