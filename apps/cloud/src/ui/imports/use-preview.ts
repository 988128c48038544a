/** What a text or a file would add to a project, asked of the server again whenever it changes. */
import type { ImportRequest, ImportResult } from "@handback/protocol/tasks/import";
import { checkImportSize, checkImportText, decodeImport } from "@handback/protocol/tasks/import-text";
import { useEffect, useRef, useState } from "react";
import { importTasksAction } from "../../app/_actions/planning.ts";
import { unwrap } from "../browser/result.ts";
import { explain } from "../browser/use-attempt.ts";

/** Long enough to ask once for a word that is being typed. */
const TYPING_MILLISECONDS = 300;

export interface Preview {
  /** Nothing below answers the present text yet. */
  isLoading: boolean;
  /** What imports exactly the tasks that are shown. */
  request?: ImportRequest;
  result?: ImportResult;
  error?: string;
}

async function readGiven(given: string | File): Promise<{ name: string; text: string }> {
  if (typeof given === "string") return { name: "a pasted list", text: given };
  checkImportSize(given.name, given.size);
  return { name: given.name, text: decodeImport(given.name, new Uint8Array(await given.arrayBuffer())) };
}

export function usePreview(workspaceId: string, project: string, given: string | File, includeDone: boolean): Preview {
  const [answer, setAnswer] = useState<Omit<Preview, "isLoading"> & { given: string | File; includeDone: boolean }>();
  const hasAsked = useRef(false);
  const isBlank = typeof given === "string" && !given.trim();

  useEffect(() => {
    if (isBlank) return undefined;
    let isCurrent = true;
    async function ask(): Promise<void> {
      hasAsked.current = true;
      try {
        const request = { project, includeDone, ...(await readGiven(given)), importId: crypto.randomUUID() };
        checkImportText(request.name, request.text);
        const result = await unwrap(importTasksAction(workspaceId, { ...request, dryRun: true }));
        if (isCurrent) setAnswer({ given, includeDone, request, result });
      } catch (problem) {
        if (isCurrent) setAnswer({ given, includeDone, error: explain(problem) });
      }
    }
    const timer = setTimeout(ask, hasAsked.current ? TYPING_MILLISECONDS : 0);
    return () => {
      isCurrent = false;
      clearTimeout(timer);
    };
  }, [workspaceId, project, given, includeDone, isBlank]);

  if (isBlank) return { isLoading: false };
  return { ...answer, isLoading: answer?.given !== given || answer.includeDone !== includeDone };
}
