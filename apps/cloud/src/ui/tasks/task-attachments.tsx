"use client";
/** A task's own files on its page, where each change is saved at once. */
import type { Attachment } from "@handback/protocol/attachments/attachment";
import { type ReactNode, useState } from "react";
import { updateTaskAction } from "../../app/_actions/planning.ts";
import { UploadIntake, UploadList } from "../attachments/attachments-field.tsx";
import { AttachButton } from "../attachments/file-intake.tsx";
import { useUploads } from "../attachments/use-uploads.ts";
import { unwrap } from "../browser/result.ts";
import { Button } from "../kit/button.tsx";
import { Section } from "../kit/page.tsx";

interface TaskAttachmentsProps {
  workspaceId: string;
  task: string;
  saved: Attachment[];
  /** The task's text, which takes a paste or a drop too. */
  children: ReactNode;
}

export function TaskAttachments({ workspaceId, task, saved, children }: TaskAttachmentsProps): ReactNode {
  const uploads = useUploads(workspaceId, saved, (attachments, before) =>
    unwrap(updateTaskAction(workspaceId, { task, attachments, was: { attachments: JSON.stringify(before) } })),
  );
  const [removed, setRemoved] = useState<Attachment>();

  function remove(file: Attachment): void {
    setRemoved(file);
    uploads.remove(file);
  }

  return (
    <UploadIntake uploads={uploads} className="space-y-7">
      {children}
      <Section title="Attachments" aside={<AttachButton className="w-10 px-0! md:w-8" />}>
        {saved.length + uploads.unfinished.length === 0 && (
          <p className="text-muted">None yet. The agent reads the pictures and files that you attach.</p>
        )}
        <UploadList uploads={uploads} onRemove={remove} />
        {removed && !saved.some(({ id }) => id === removed.id) && (
          <p role="status" className="flex items-center gap-2 text-muted">
            Removed {removed.name}.<Button onClick={() => uploads.restore(removed)}>Undo</Button>
          </p>
        )}
      </Section>
    </UploadIntake>
  );
}
