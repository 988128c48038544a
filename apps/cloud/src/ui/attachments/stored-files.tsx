"use client";
/** Attachments that the server has. A picture opens larger, and any other file is saved. */
import type { Attachment } from "@handback/protocol/attachments/attachment";
import { isPicture } from "@handback/protocol/attachments/rules";
import { type ReactNode, useState } from "react";
import { imagePath, thumbnailPath } from "../../core/links.ts";
import { Dialog } from "../kit/dialog.tsx";
import { DownloadLink } from "../kit/download-link.tsx";
import { PrivateImage } from "../kit/private-image.tsx";
import { revealHidden } from "../tasks/reveal-hidden.ts";
import { CHIP_PICTURE, FileChip, FileChips } from "./file-chips.tsx";

/** The name takes a press anywhere on its chip. */
const WHOLE_CHIP = "cursor-pointer after:absolute after:inset-0 hover:underline";
/** The picture's own size replaces this once it has loaded. */
const PLACEHOLDER = { width: 1280, height: 800 };

interface StoredFileProps {
  workspaceId: string;
  file: Attachment;
  children?: ReactNode;
}

export function StoredFile({ workspaceId, file, children }: StoredFileProps): ReactNode {
  const [isOpen, setOpen] = useState(false);
  const address = imagePath(workspaceId, file.id);
  const name = revealHidden(file.name);
  if (!isPicture(file.type)) {
    const link = (
      <DownloadLink href={address} title={name} className={WHOLE_CHIP}>
        {name}
      </DownloadLink>
    );
    return (
      <FileChip name={link} size={file.size}>
        {children}
      </FileChip>
    );
  }
  const button = (
    <button
      type="button"
      title={name}
      onClick={() => setOpen(true)}
      className={`${WHOLE_CHIP} block max-w-full truncate`}
    >
      {name}
    </button>
  );
  const thumbnail = thumbnailPath(workspaceId, file.id);
  const picture = <PrivateImage src={thumbnail} alt="" width={40} height={40} className={CHIP_PICTURE} />;
  return (
    <FileChip name={button} size={file.size} picture={picture}>
      {children}
      {isOpen && (
        <Dialog open wide onClose={() => setOpen(false)} closeLabel="Close" title={name} action={null}>
          <PrivateImage
            src={address}
            alt={name}
            {...PLACEHOLDER}
            className="mx-auto size-auto max-h-[68vh] max-w-full rounded-md border object-contain"
          />
          <p className="text-center">
            <a href={address} target="_blank" rel="noopener" className="link">
              Full size
            </a>
          </p>
        </Dialog>
      )}
    </FileChip>
  );
}

interface StoredFilesProps {
  workspaceId: string;
  files: readonly Attachment[] | undefined;
}

export function StoredFiles({ workspaceId, files = [] }: StoredFilesProps): ReactNode {
  if (files.length === 0) return null;
  return (
    <FileChips>
      {files.map((file, index) => (
        <StoredFile key={`${index} ${file.id}`} workspaceId={workspaceId} file={file} />
      ))}
    </FileChips>
  );
}
