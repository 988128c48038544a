"use client";
/** One file's edit, drawn as the review draws it. Loaded on demand, with the first edit that is opened. */
import type { Edit } from "@handback/protocol/conversation/events";
import { type ReactNode, useMemo, useState } from "react";
import { Button } from "../kit/button.tsx";
import { firstLines, parsePatch } from "../review/parse-patch.ts";
import { PatchView } from "../review/patch-view.tsx";
import { revealHidden } from "../tasks/reveal-hidden.ts";

const LINES_AT_ONCE = 300;
const NONE: never[] = [];

export function EditDiff({ edit: { path, patch } }: { edit: Edit }): ReactNode {
  const [amount, setAmount] = useState(LINES_AT_ONCE);
  const all = useMemo(() => (/^@@ -\d/.test(patch) ? parsePatch(patch).hunks : []), [patch]);
  const hunks = useMemo(() => firstLines(all, amount), [all, amount]);
  const file = useMemo(() => ({ path, status: "modified" }) as const, [path]);
  return (
    <figure className="overflow-hidden rounded-md border">
      <figcaption className="border-b bg-subtle px-2.5 py-1 font-mono text-xs/5">{revealHidden(path)}</figcaption>
      {hunks.length > 0 ? (
        <PatchView file={file} hunks={hunks} view="unified" comments={NONE} findings={NONE} edits={undefined} />
      ) : (
        <pre className="whitespace-pre-wrap px-2.5 py-1.5 text-xs/5">{revealHidden(patch) || "No lines changed."}</pre>
      )}
      {all.reduce((sum, { changes }) => sum + changes.length, 0) > amount && (
        <Button variant="quiet" className="w-full" onClick={() => setAmount(amount + LINES_AT_ONCE)}>
          Show more lines
        </Button>
      )}
    </figure>
  );
}
