"use client";
import type { ProjectIdentity } from "@handback/protocol/commands/order";
import { suggestProjectKey } from "@handback/protocol/tasks/keys";
import { useRouter } from "next/navigation";
import type { ReactNode } from "react";
import { createProjectAction } from "../../app/_actions/planning.ts";
import type { ComputerView } from "../../core/computers/list-computers.ts";
import { useUserId } from "../browser/account.tsx";
import { unwrap } from "../browser/result.ts";
import { explain } from "../browser/use-attempt.ts";
import { storeDraft, useDraft } from "../browser/use-draft.ts";
import { requireDone, useOrder } from "../browser/use-order.ts";
import { AccessNotice } from "../computers/access-notice.tsx";
import { computerOptions, OfflineNotice } from "../computers/presence.tsx";
import { useAccess } from "../computers/use-access.ts";
/** Adds a project, then asks a computer to take its folder. */
import { ActionForm } from "../kit/action-form.tsx";
import { Select, TextField } from "../kit/fields.tsx";
import { Link } from "../kit/link.tsx";
import { Notice } from "../kit/notice.tsx";
import { pathsIn } from "../paths.ts";
import { FolderField, folderDraftName } from "./folder-form.tsx";

interface NewProjectFormProps {
  workspaceId: string;
  takenKeys: string[];
  computers: ComputerView[];
}

export function NewProjectForm({ workspaceId, takenKeys, computers }: NewProjectFormProps): ReactNode {
  const router = useRouter();
  const userId = useUserId();
  const paths = pathsIn(workspaceId);
  const likeliest = computers.find(({ online }) => online) ?? computers[0];
  const draft = useDraft(`new-project:${workspaceId}`, {
    name: "",
    key: "",
    computerId: likeliest?.id ?? "",
    folder: "",
  });
  const { name, key, computerId, folder } = draft.values;
  const computer = computers.find(({ id }) => id === computerId) ?? likeliest;
  const access = useAccess(computer, "configure");
  const send = useOrder();

  /** Returns where to go next. A refused folder moves to the project's own form, to be mended there. */
  async function setFolder(project: ProjectIdentity): Promise<string> {
    if (!computer || !folder.trim()) return paths.project(project.key);
    try {
      requireDone(await send(computer.id, { type: "set_folder", project, folder }));
      return paths.project(project.key);
    } catch (refusal) {
      const problem = `The project is added, but its folder is not set. ${explain(refusal)}`;
      storeDraft(userId, folderDraftName(project.id, computer.id), { folder, problem });
      return paths.folders(project.key);
    }
  }

  async function submit(): Promise<void> {
    const made = await unwrap(
      createProjectAction(workspaceId, { name, key: key.trim() || undefined }, draft.requestId()),
    );
    draft.forget();
    router.push(await setFolder({ id: made.id, workspaceId, key: made.key, name: made.name }));
  }

  return (
    <ActionForm isPage focus label="Add project" submit={submit}>
      <div className="grid gap-x-3 gap-y-5 md:grid-cols-[1fr_10rem]">
        <TextField label="Name" placeholder="Website" required {...draft.bind("name")} />
        <TextField
          label="Key"
          hint="Starts each task's key."
          placeholder={suggestProjectKey(name.trim() || "Website", takenKeys)}
          className="uppercase"
          {...draft.bind("key")}
        />
      </div>
      {computer ? (
        <>
          <Select label="Computer" options={computerOptions(computers)} {...draft.bind("computerId")} />
          <FolderField {...draft.bind("folder")} />
          <OfflineNotice computer={computer} meaning="You can add the project now and its folder later." />
          <AccessNotice computer={computer} access={access} purpose="set its folders" onlyHere />
        </>
      ) : (
        <Notice tone="neutral">
          <p>
            You can plan now. To start agents,{" "}
            <Link href={paths.computers} className="link">
              add a computer
            </Link>{" "}
            and set the project's folder on it.
          </p>
        </Notice>
      )}
    </ActionForm>
  );
}
