"use client";
/** The attachments of a form: those that the server has, those on their way, and the ways to add more. */
import type { Attachment } from "@handback/protocol/attachments/attachment";
import { RotateCw } from "lucide-react";
import type { ReactNode } from "react";
import { IconButton } from "../kit/button.tsx";
import { ErrorNotice } from "../kit/notice.tsx";
import { Spinner } from "../kit/spinner.tsx";
import { FileChip, FileChips, RemoveFileButton } from "./file-chips.tsx";
import { AttachButton, FileIntake } from "./file-intake.tsx";
import { StoredFile } from "./stored-files.tsx";
import type { Uploads } from "./use-uploads.ts";

interface UploadListProps {
  uploads: Uploads;
  onRemove?(file: Attachment): void;
}

export function UploadList({ uploads, onRemove = uploads.remove }: UploadListProps): ReactNode {
  const { workspaceId, attached, unfinished } = uploads;
  const failures = unfinished.flatMap(({ file, error }) => (error ? `${file.name} was not attached. ${error}` : []));
  if (attached.length + unfinished.length === 0 && !uploads.error) return null;
  return (
    <>
      <FileChips>
        {attached.map((file) => (
          <StoredFile key={file.id} workspaceId={workspaceId} file={file}>
            <RemoveFileButton name={file.name} onClick={() => onRemove(file)} />
          </StoredFile>
        ))}
        {unfinished
          .filter(({ id }) => !attached.some((file) => file.id === id))
          .map((upload) => {
            const { id, file, error } = upload;
            return (
              <FileChip key={id} name={file.name} size={file.size} picture={!error && <Spinner />}>
                {error ? (
                  <IconButton
                    label={`Try ${file.name} again`}
                    icon={<RotateCw />}
                    onClick={() => uploads.retry(upload)}
                  />
                ) : (
                  <span className="sr-only">Uploading</span>
                )}
                <RemoveFileButton name={file.name} onClick={() => uploads.cancel(upload)} />
              </FileChip>
            );
          })}
      </FileChips>
      <ErrorNotice error={[uploads.error, ...failures].filter(Boolean).join("\n") || null} />
    </>
  );
}

interface AttachmentsFieldProps {
  uploads: Uploads;
  className?: string;
  children: ReactNode;
}

/** Files that are pasted or dropped on its children join the uploads. */
export function UploadIntake({ uploads, ...rest }: AttachmentsFieldProps): ReactNode {
  return <FileIntake attached={uploads.attached.length + uploads.unfinished.length} onFiles={uploads.add} {...rest} />;
}

/** Its children are the form's text fields. */
export function AttachmentsField({ uploads, children }: Omit<AttachmentsFieldProps, "className">): ReactNode {
  return (
    <UploadIntake uploads={uploads} className="space-y-2">
      <div className="space-y-5">{children}</div>
      <UploadList uploads={uploads} />
      <div className="flex items-center gap-2">
        <AttachButton className="-ml-2.5">Attach files</AttachButton>
        <span className="text-muted text-xs max-md:hidden">You can also paste or drop them.</span>
      </div>
    </UploadIntake>
  );
}
