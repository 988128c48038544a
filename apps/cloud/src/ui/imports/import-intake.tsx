"use client";
/** Takes a file that is dropped anywhere on a project's page, shows the import dialog, and afterwards offers to undo. */
import { LIMITS } from "@handback/protocol/limits";
import type { ImportResult } from "@handback/protocol/tasks/import";
import { describeUndo } from "@handback/protocol/tasks/import-text";
import { isClosed } from "@handback/protocol/tasks/vocabulary";
import { count } from "@handback/protocol/wording";
import { FileUp, X } from "lucide-react";
import dynamic from "next/dynamic";
import { usePathname, useRouter, useSearchParams } from "next/navigation";
import { type ReactNode, useEffect, useState } from "react";
import { undoImportAction } from "../../app/_actions/planning.ts";
import { unwrap } from "../browser/result.ts";
import { useStore } from "../browser/store.ts";
import { useRemembered } from "../browser/use-remembered.ts";
import { WorkButton } from "../kit/action-button.tsx";
import { IconButton } from "../kit/button.tsx";
import { withQuery } from "../kit/query.ts";
import { usePaletteItems } from "../palette/overlay.ts";
import { useSelection } from "../planning/selection.tsx";
import { importOffer } from "./offer.ts";

const ImportDialog = dynamic(async () => (await import("./import-dialog.tsx")).ImportDialog, { ssr: false });

const NO_OUTCOME: { words?: string; importId?: string | null } = {};

/** Whether a file is being dragged over the page. */
function useDroppedFile(): boolean {
  const [isOver, setOver] = useState(false);
  useEffect(() => {
    function drag(event: DragEvent): void {
      if (!event.dataTransfer?.types.includes("Files")) return;
      event.preventDefault();
      setOver(event.type === "dragover");
      const [file] = event.type === "drop" ? event.dataTransfer.files : [];
      if (file) importOffer.set({ file });
    }
    const stop = new AbortController();
    for (const type of ["dragover", "dragleave", "drop"] as const) {
      window.addEventListener(type, drag, { signal: stop.signal });
    }
    return () => {
      stop.abort();
      importOffer.set(null);
    };
  }, []);
  return isOver;
}

export function ImportIntake({ workspaceId, project }: { workspaceId: string; project: string }): ReactNode {
  const router = useRouter();
  const path = usePathname();
  const query = useSearchParams();
  const selection = useSelection();
  const offer = useStore(importOffer);
  const isOver = useDroppedFile();
  const [{ words, importId }, setOutcome] = useRemembered(
    "sessionStorage",
    `imported:${workspaceId}:${project}`,
    NO_OUTCOME,
  );
  usePaletteItems([{ label: "Import tasks", icon: <FileUp />, run: () => importOffer.set({}) }]);

  function showImported(result: ImportResult): void {
    const made = result.tasks.filter(({ isNew }) => isNew);
    const open = made.flatMap(({ key, status }) => (key && !isClosed(status) ? key : []));
    const rest = open.length > LIMITS.queuedTasks ? ` The first ${LIMITS.queuedTasks} are selected.` : "";
    setOutcome({ words: `Imported ${count(made.length, "task")}.${rest}`, importId: result.importId });
    selection.replace(open.slice(0, LIMITS.queuedTasks));
    importOffer.set(null);
    // A filter could hide them all.
    const view = query.get("view") === "board" ? "board" : undefined;
    if (location.pathname === path && query.size > (view ? 1 : 0)) router.replace(withQuery(path, { view }));
  }

  async function undo(id: string): Promise<void> {
    setOutcome({ words: describeUndo(await unwrap(undoImportAction(workspaceId, { importId: id }))) });
    selection.end();
  }

  return (
    <>
      {words && (
        <div className="flex items-center gap-2 border-b bg-subtle py-1.5 pr-2 pl-4 md:pl-8">
          <p role="status" className="mr-auto">
            {words}
          </p>
          {importId && <WorkButton label="Undo import" work={() => undo(importId)} />}
          <IconButton label="Dismiss" icon={<X />} onClick={() => setOutcome(NO_OUTCOME)} />
        </div>
      )}
      {isOver && (
        <div className="pointer-events-none fixed inset-2 z-60 flex items-center justify-center rounded-xl border-2 border-accent border-dashed bg-surface/85 font-medium text-lg">
          Drop a list, a CSV or GitHub issues to see what they would add
        </div>
      )}
      {offer && <ImportDialog {...{ workspaceId, project, offer }} onImported={showImported} />}
    </>
  );
}
