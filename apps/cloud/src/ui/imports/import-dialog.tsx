"use client";
/** Shows what a pasted list or a file would add to a project, and adds it. */
import type { ImportResult } from "@handback/protocol/tasks/import";
import { count } from "@handback/protocol/wording";
import { FileUp } from "lucide-react";
import { type ReactNode, useEffect, useRef, useState } from "react";
import { importTasksAction } from "../../app/_actions/planning.ts";
import { unwrap } from "../browser/result.ts";
import { useAttempt } from "../browser/use-attempt.ts";
import { useDraft } from "../browser/use-draft.ts";
import { Button } from "../kit/button.tsx";
import { Dialog } from "../kit/dialog.tsx";
import { Checkbox, TextArea } from "../kit/fields.tsx";
import { ErrorNotice } from "../kit/notice.tsx";
import { ImportPreview } from "./import-preview.tsx";
import { importOffer, type Offer } from "./offer.ts";
import { usePreview } from "./use-preview.ts";

interface ImportDialogProps {
  workspaceId: string;
  project: string;
  offer: Offer;
  onImported(result: ImportResult): void;
}

export function ImportDialog({ workspaceId, project, offer, onImported }: ImportDialogProps): ReactNode {
  const { text: pasted = "", file } = offer;
  // Each paste has a draft of its own, so edits to one list never show in another's place.
  const draft = useDraft(`import:${workspaceId}:${project}:${pasted.length}:${pasted.slice(0, 100)}`, { text: pasted });
  const [includeDone, setIncludeDone] = useState(false);
  const preview = usePreview(workspaceId, project, file ?? draft.values.text, includeDone);
  const { busy, error, run } = useAttempt();
  const picker = useRef<HTMLInputElement>(null);
  const addButton = useRef<HTMLButtonElement>(null);
  const { request, result, isLoading } = preview;
  const amount = result?.tasks.filter(({ isNew }) => isNew).length ?? 0;
  const isReady = !isLoading && amount > 0;

  useEffect(() => {
    if (isReady && !document.activeElement?.matches("textarea, input")) addButton.current?.focus();
  }, [isReady]);

  function add(): void {
    if (!request) return;
    run(async () => {
      const imported = await unwrap(importTasksAction(workspaceId, request));
      if (!file) draft.forget();
      onImported(imported);
    });
  }

  const action = (
    <Button ref={addButton} variant="primary" busy={busy || isLoading} disabled={amount === 0} onClick={add}>
      {amount > 0 ? `Add ${count(amount, "task")}` : "Add tasks"}
    </Button>
  );
  return (
    <Dialog open opensItself title="Import tasks" action={action} onClose={() => importOffer.set(null)}>
      {!file && (
        <TextArea
          label="List"
          hint="One task a line. Indented items become its Done when list."
          className="max-h-28! min-h-20"
          {...draft.bind("text")}
        />
      )}
      <input
        ref={picker}
        type="file"
        hidden
        onChange={({ target }) => {
          if (target.files?.[0]) importOffer.set({ file: target.files[0] });
          // Otherwise a file could not be picked again once it is mended.
          target.value = "";
        }}
      />
      {!pasted && (
        <div className="flex flex-wrap items-center gap-x-3 gap-y-1.5">
          <Button icon={<FileUp />} onClick={() => picker.current?.click()}>
            {file ? "Choose another file" : "Choose a file"}
          </Button>
          <span className="min-w-0 text-muted">{file?.name ?? "Markdown, CSV, or GitHub issues as JSON"}</span>
        </div>
      )}
      {(includeDone || Boolean(result?.doneLeftOut)) && (
        <Checkbox
          label="Also add what is ticked or closed"
          hint={result?.doneLeftOut ? `${count(result.doneLeftOut, "item")} left out` : undefined}
          value={includeDone}
          onChange={setIncludeDone}
        />
      )}
      <ErrorNotice error={preview.error ?? error} />
      {result && <ImportPreview result={result} />}
    </Dialog>
  );
}
