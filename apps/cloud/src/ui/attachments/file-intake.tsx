"use client";
/** Takes files by paste, by drop and from the device's picker, and hands over those that may be attached. */
import { whyNotAttached } from "@handback/protocol/attachments/rules";
import { clsx } from "clsx";
import { Paperclip } from "lucide-react";
import {
  type ClipboardEvent,
  createContext,
  type DragEvent,
  type ReactNode,
  useContext,
  useRef,
  useState,
} from "react";
import { Button, type ButtonProps } from "../kit/button.tsx";
import { ErrorNotice } from "../kit/notice.tsx";

const OpenPicker = createContext<() => void>(() => {});

interface FileIntakeProps {
  /** How many files are attached already. */
  attached: number;
  onFiles(files: File[]): void;
  className?: string;
  /** The fields that take a paste or a drop, and an `AttachButton`. */
  children: ReactNode;
}

export function FileIntake({ attached, onFiles, className, children }: FileIntakeProps): ReactNode {
  const picker = useRef<HTMLInputElement>(null);
  const [isOver, setOver] = useState(false);
  const [problems, setProblems] = useState("");

  function take(offered: FileList | null): void {
    const taken: File[] = [];
    const refused: string[] = [];
    for (const file of offered ?? []) {
      const problem = whyNotAttached(file, attached + taken.length);
      if (problem) refused.push(problem);
      else taken.push(file);
    }
    setProblems(refused.join("\n"));
    if (taken.length > 0) onFiles(taken);
  }

  function paste(event: ClipboardEvent): void {
    const { files, types } = event.clipboardData;
    // A spreadsheet or a word processor copies text together with a picture of it, and the text is what was meant.
    if (files.length === 0 || (types.includes("text/plain") && types.includes("text/html"))) return;
    event.preventDefault();
    event.stopPropagation();
    take(files);
  }

  function drag(event: DragEvent): void {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    event.stopPropagation();
    setOver(event.type === "dragover");
    if (event.type === "drop") take(event.dataTransfer.files);
  }

  return (
    // biome-ignore lint/a11y/noStaticElementInteractions: the button inside does the same by keyboard
    <div
      onPaste={paste}
      onDragOver={drag}
      onDragLeave={drag}
      onDrop={drag}
      className={clsx("rounded-md", isOver && "outline-dashed outline-2 outline-accent outline-offset-4", className)}
    >
      <input
        ref={picker}
        type="file"
        multiple
        hidden
        onChange={({ target }) => {
          take(target.files);
          // Otherwise the same file could not be picked a second time.
          target.value = "";
        }}
      />
      <ErrorNotice error={problems || null} />
      <OpenPicker value={() => picker.current?.click()}>{children}</OpenPicker>
    </div>
  );
}

/** Opens the picker of the `FileIntake` around it. Without children it shows only its icon. */
export function AttachButton(props: ButtonProps): ReactNode {
  const label = props.children ? undefined : "Attach files";
  const open = useContext(OpenPicker);
  return <Button variant="quiet" icon={<Paperclip />} aria-label={label} title={label} {...props} onClick={open} />;
}
