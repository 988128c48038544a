"use client";
/** Sets a project's folder on one computer. */
import type { ProjectIdentity } from "@handback/protocol/commands/order";
import { Check, Monitor } from "lucide-react";
import { type ReactNode, useState } from "react";
import type { ComputerView } from "../../core/computers/list-computers.ts";
import { useAttempt } from "../browser/use-attempt.ts";
import { type DraftField, useDraft } from "../browser/use-draft.ts";
import { requireDone, useOrder } from "../browser/use-order.ts";
import { AccessNotice } from "../computers/access-notice.tsx";
import { folderOn } from "../computers/computer.ts";
import { OfflineNotice, Presence } from "../computers/presence.tsx";
import { useAccess } from "../computers/use-access.ts";
import { Button } from "../kit/button.tsx";
import { TextField } from "../kit/fields.tsx";
import { Form } from "../kit/form.tsx";
import { ErrorNotice } from "../kit/notice.tsx";

export function FolderForm({ project, computer }: { project: ProjectIdentity; computer: ComputerView }): ReactNode {
  // `problem` is why Add a project could not set the folder.
  const draft = useDraft(folderDraftName(project.id, computer.id), {
    folder: folderOn(computer, project.id) ?? "",
    problem: "",
  });
  const access = useAccess(computer, "configure");
  const send = useOrder();
  const [isSaved, setSaved] = useState(false);
  const { busy, error, run } = useAttempt();

  async function save(): Promise<void> {
    requireDone(await send(computer.id, { type: "set_folder", project, folder: draft.values.folder }));
    draft.reset();
    setSaved(true);
  }

  return (
    <section aria-label={computer.name} className="card">
      <header className="flex items-center gap-2.5 border-b px-4 py-3">
        <Monitor className="text-muted" />
        <h2 className="mr-auto truncate font-semibold text-base">{computer.name}</h2>
        <Presence computer={computer} />
      </header>
      <div className="p-4">
        <Form busy={busy} onSubmit={() => run(save)}>
          <FolderField required {...draft.bind("folder")} />
          <OfflineNotice computer={computer} meaning="Its folders can be set only while it is online." />
          <AccessNotice computer={computer} access={access} purpose="set its folders" onlyHere />
          <ErrorNotice error={busy ? null : (error ?? draft.values.problem)} />
          <div className="flex items-center gap-3">
            <Button
              type="submit"
              variant="primary"
              busy={busy}
              className="max-md:flex-1"
              disabled={!computer.online || Boolean(access?.obstacle)}
            >
              Save folder
            </Button>
            {isSaved && !error && draft.edits.folder === undefined && (
              <span role="status" className="flex items-center gap-1.5 text-good">
                <Check />
                Saved
              </span>
            )}
          </div>
        </Form>
      </div>
    </section>
  );
}

export function folderDraftName(projectId: string, computerId: string): string {
  return `folder:${projectId}:${computerId}`;
}

export function FolderField(props: DraftField<string> & { required?: boolean }): ReactNode {
  return (
    <TextField
      label="Folder"
      hint="Where agents work on this project: the whole path of a folder that exists on that computer."
      placeholder="~/code/website"
      autoCapitalize="none"
      spellCheck={false}
      className="font-mono"
      {...props}
    />
  );
}
