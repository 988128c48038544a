"use client";
/** The box in which a message is written, wherever it goes. Its text outlasts a reload, after which it asks for its files again. */
import { SendHorizontal } from "lucide-react";
import { type KeyboardEvent, type ReactNode, useState } from "react";
import { PickedFiles } from "../attachments/file-chips.tsx";
import { AttachButton, FileIntake } from "../attachments/file-intake.tsx";
import { createStore, useStore } from "../browser/store.ts";
import { askForProof, explain, needsCode } from "../browser/use-attempt.ts";
import { useDraft } from "../browser/use-draft.ts";
import { useHydrated } from "../browser/use-hydrated.ts";
import { useRemembered } from "../browser/use-remembered.ts";
import { Button } from "../kit/button.tsx";
import { VERBATIM } from "../kit/fields.tsx";
import { LeftDrafts } from "../kit/left-drafts.tsx";
import { ErrorNotice, Notice } from "../kit/notice.tsx";

/** By session. */
const pickedFiles = createStore<Record<string, File[]>>({});

export interface WrittenMessage {
  /** The same for every try at sending this draft. */
  draftId: string;
  text: string;
  files: File[];
}

interface MessageBoxProps {
  sessionId: string;
  placeholder: string;
  /** A shell takes no files, and a phone must not correct its commands. */
  isForShell?: boolean;
  /** The user can write meanwhile. */
  cannotSend: boolean;
  /** The draft is emptied if this gives true. `onProgress` hears a share from 0 to 1. */
  onSend(message: WrittenMessage, onProgress: (share: number) => void): Promise<boolean>;
  onFocus?(): void;
}

/** A phone's Enter makes a new line, since it has no Shift-Enter. */
function meansSend({ key, shiftKey, ctrlKey, metaKey, nativeEvent }: KeyboardEvent): boolean {
  if (key !== "Enter" || shiftKey || nativeEvent.isComposing) return false;
  return ctrlKey || metaKey || matchMedia("(pointer: fine)").matches;
}

export function MessageBox(props: MessageBoxProps): ReactNode {
  const { sessionId, placeholder, isForShell, cannotSend, onSend, onFocus } = props;
  const draft = useDraft(`message:${sessionId}`, { text: "" });
  const { value: text, onChange, left } = draft.bind("text");
  const files = useStore(pickedFiles)[sessionId] ?? [];
  const [picked, setPicked] = useRemembered("sessionStorage", `files:${sessionId}`, { names: [] as string[] });
  const lostNames = files.length === 0 ? picked.names : [];
  const isHydrated = useHydrated();
  const [progress, setProgress] = useState<number | null>(null);
  const [error, setError] = useState<string | null>(null);
  const isSending = progress !== null;
  const isReady = !cannotSend && (text.trim() !== "" || files.length > 0);

  function changeFiles(change: (files: File[]) => File[]): void {
    const all = pickedFiles.get();
    const changed = change(all[sessionId] ?? []);
    pickedFiles.set({ ...all, [sessionId]: changed });
    setPicked({ names: changed.map(({ name }) => name) });
  }

  /** It is no transition, which would hold back every live update while large files go up. */
  async function send(): Promise<void> {
    setError(null);
    setProgress(0);
    try {
      if (await onSend({ draftId: draft.requestId(), text, files }, setProgress)) {
        draft.reset();
        changeFiles((now) => now.filter((file) => !files.includes(file)));
      }
    } catch (problem) {
      if (needsCode(problem)) askForProof(problem, () => void send());
      else setError(explain(problem));
    }
    setProgress(null);
  }

  function sendOnEnter(event: KeyboardEvent): void {
    if (!meansSend(event)) return;
    event.preventDefault();
    if (isReady && !isSending) void send();
  }

  const box = (
    <div className="relative rounded-lg border border-edge bg-surface shadow-xs has-[textarea:focus]:border-accent has-[textarea:focus]:ring-1 has-[textarea:focus]:ring-accent">
      {files.length > 0 && (
        <fieldset disabled={isSending} className="max-h-32 min-w-0 overflow-y-auto px-2 pt-2">
          <PickedFiles files={files} onRemove={(gone) => changeFiles((now) => now.filter((file) => file !== gone))} />
        </fieldset>
      )}
      <div className="flex items-end gap-1 p-1">
        {!isForShell && <AttachButton disabled={isSending} className="w-10 px-0! md:w-8" />}
        <textarea
          aria-label="Message"
          placeholder={placeholder}
          rows={1}
          {...(isForShell && VERBATIM)}
          disabled={!isHydrated}
          readOnly={isSending}
          value={text}
          onChange={(event) => onChange(event.target.value)}
          onKeyDown={sendOnEnter}
          onFocus={onFocus}
          className="field-sizing-content max-h-40 min-w-0 flex-1 resize-none py-2 text-lg outline-none placeholder:text-muted first:pl-1.5 md:py-1.5 md:text-sm"
        />
        <Button
          variant="primary"
          aria-label="Send"
          icon={<SendHorizontal />}
          busy={isSending}
          disabled={!isReady}
          className="w-10 px-0! md:w-8"
          // The focus stays in the box, so that the keyboard stays up.
          onMouseDown={(event) => event.preventDefault()}
          onClick={send}
        />
      </div>
      {isSending && files.length > 0 && (
        <div
          role="progressbar"
          aria-label="Sending the files"
          aria-valuenow={Math.round(progress * 100)}
          className="absolute inset-x-2 bottom-0 h-0.5 origin-left bg-action transition-[scale]"
          style={{ scale: `${progress} 1` }}
        />
      )}
    </div>
  );
  return (
    <div className="space-y-2">
      <LeftDrafts left={left} />
      <ErrorNotice error={error} />
      {lostNames.length > 0 && (
        <Notice tone="warn">
          <p>The page was reloaded, so attach {lostNames.join(", ")} again.</p>
          <Button onClick={() => changeFiles(() => [])}>Go without</Button>
        </Notice>
      )}
      {isForShell ? (
        box
      ) : (
        <FileIntake
          attached={files.length}
          onFiles={(added) => changeFiles((now) => [...now, ...added])}
          className="space-y-2"
        >
          {box}
        </FileIntake>
      )}
    </div>
  );
}
