"use client";
/** Archiving a project, and deleting it. */
import { type ReactNode, useState } from "react";
import { deleteProjectAction, setArchivedAction } from "../../app/_actions/tidying.ts";
import { may, type Role } from "../../core/workspaces/roles.ts";
import { unwrap } from "../browser/result.ts";
import { WorkButton } from "../kit/action-button.tsx";
import { TextField, VERBATIM } from "../kit/fields.tsx";
import { FormButton } from "../kit/form-button.tsx";
import { Notice } from "../kit/notice.tsx";
import { pathsIn } from "../paths.ts";

interface Subject {
  project: { id: string; workspaceId: string; key: string; archived: boolean };
}

export function ArchiveButton({ project: { workspaceId, key, archived } }: Subject): ReactNode {
  const text = "Its agents are stopped, and its tasks leave every queue. The tasks, reports and worktrees are kept.";
  return (
    <WorkButton
      label={archived ? "Unarchive project" : "Archive project"}
      confirm={archived ? undefined : { title: `Archive project ${key}?`, text }}
      work={() => unwrap(setArchivedAction(workspaceId, { project: key, archived: !archived }))}
    />
  );
}

export function ArchivedNotice({ project, role }: Subject & { role: Role }): ReactNode {
  if (!project.archived) return null;
  const mayUnarchive = may(role, "manage_projects");
  return (
    <Notice tone="neutral" title={`Project ${project.key} is archived`}>
      <p>It takes no new tasks, and nothing starts in it.{!mayUnarchive && " An owner or admin can unarchive it."}</p>
      {mayUnarchive && <ArchiveButton project={project} />}
    </Notice>
  );
}

export function DeleteProjectButton({ project: { id, workspaceId, key } }: Subject): ReactNode {
  const [typedKey, setTypedKey] = useState("");

  /** A whole page load, which also forgets the project's pages that this tab has kept. */
  async function submit(): Promise<void> {
    await unwrap(deleteProjectAction(workspaceId, { projectId: id, typedKey }));
    location.replace(pathsIn(workspaceId).projects);
  }

  return (
    <FormButton
      label="Delete project"
      variant="danger"
      title={`Delete project ${key}?`}
      submitLabel="Delete for good"
      submit={submit}
    >
      <p className="text-muted">
        Its agents are stopped, and its tasks, reports, files and usage are deleted. This cannot be undone. Folders,
        worktrees and branches stay on their computers.
      </p>
      <TextField label={`Type ${key} to confirm`} required {...VERBATIM} value={typedKey} onChange={setTypedKey} />
    </FormButton>
  );
}
