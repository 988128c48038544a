"use client";
/** Attached files in a row, each with its picture, its name and its size. */
import { isPicture } from "@handback/protocol/attachments/rules";
import { formatSize } from "@handback/protocol/wording";
import { FileText, X } from "lucide-react";
import { type ReactNode, useEffect, useState } from "react";
import { IconButton } from "../kit/button.tsx";

export const CHIP_PICTURE = "size-10 object-cover";

export function FileChips({ children }: { children: ReactNode }): ReactNode {
  return (
    <ul aria-label="Attached files" className="flex flex-wrap gap-2 whitespace-normal font-sans text-sm empty:hidden">
      {children}
    </ul>
  );
}

interface FileChipProps {
  name: ReactNode;
  size: number;
  picture?: ReactNode;
  children?: ReactNode;
}

export function FileChip({ name, size, picture, children }: FileChipProps): ReactNode {
  return (
    <li className="relative flex min-w-0 max-w-full items-center gap-2 rounded-md border bg-surface p-1 sm:max-w-72">
      <span className="flex size-10 shrink-0 items-center justify-center overflow-hidden rounded bg-subtle text-muted">
        {picture || <FileText aria-hidden />}
      </span>
      <span className="min-w-0 last:pr-1.5">
        <span className="block truncate">{name}</span>
        <span className="block text-muted text-xs">{formatSize(size)}</span>
      </span>
      {children}
    </li>
  );
}

export function RemoveFileButton({ name, onClick }: { name: string; onClick(): void }): ReactNode {
  // It lies over whatever makes the rest of the chip a link.
  return (
    <span className="relative ml-auto flex">
      <IconButton label={`Remove ${name}`} icon={<X />} onClick={onClick} />
    </span>
  );
}

function LocalPicture({ file }: { file: File }): ReactNode {
  const [address, setAddress] = useState<string>();
  useEffect(() => {
    const made = URL.createObjectURL(file);
    setAddress(made);
    return () => URL.revokeObjectURL(made);
  }, [file]);
  if (!address) return <FileText aria-hidden />;
  return <img src={address} alt="" onError={() => setAddress(undefined)} className={CHIP_PICTURE} />;
}

/** Files that are still only on this device. */
export function PickedFiles({ files, onRemove }: { files: readonly File[]; onRemove(file: File): void }): ReactNode {
  return (
    <FileChips>
      {files.map((file, index) => (
        <FileChip
          key={index}
          name={file.name}
          size={file.size}
          picture={isPicture(file.type) && <LocalPicture file={file} />}
        >
          <RemoveFileButton name={file.name} onClick={() => onRemove(file)} />
        </FileChip>
      ))}
    </FileChips>
  );
}
