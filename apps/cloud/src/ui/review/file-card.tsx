"use client";
/** One changed file. Its lines are fetched when it comes near the screen or, if there are very many, when asked for. */
import { LIMITS } from "@handback/protocol/limits";
import { type Answer, type ChangedFile, patchKey } from "@handback/protocol/review/channel";
import { count } from "@handback/protocol/wording";
import { clsx } from "clsx";
import { ChevronRight, TriangleAlert } from "lucide-react";
import { type ComponentProps, memo, type ReactNode, useEffect, useMemo, useRef, useState } from "react";
import { Button } from "../kit/button.tsx";
import { Spinner } from "../kit/spinner.tsx";
import { LINES_AT_ONCE } from "./diff-limits.ts";
import type { DiffReader } from "./diff-reader.ts";
import { factsOf, sizesOf, withoutLines } from "./file-facts.ts";
import { LineCounts } from "./file-list.tsx";
import { firstLines, parsePatch } from "./parse-patch.ts";
import { PatchView } from "./patch-view.tsx";

/** More is mostly a lock file or generated, and would push the rest out of sight. */
const LINES_SHOWN_UNASKED = 600;
const NEAR = "1200px 0px";

type FileCardProps = Omit<ComponentProps<typeof PatchView>, "hunks"> & {
  file: ChangedFile;
  id: string;
  reader: DiffReader | undefined;
};

function Remark({ children }: { children: ReactNode }): ReactNode {
  return <div className="flex flex-wrap items-center gap-x-3 gap-y-2 px-3 py-2.5 text-muted">{children}</div>;
}

function whyHeldBack(file: ChangedFile): { text: string; button?: string } | undefined {
  const { lines, before, after } = file;
  if (Math.max(before?.bytes ?? 0, after?.bytes ?? 0) > LIMITS.diffFileBytes) {
    return { text: `Too large to compare: ${sizesOf(file)}` };
  }
  if (!lines) return { text: `Binary: ${sizesOf(file)}`, button: "Show as text" };
  if (lines.added + lines.removed > LINES_SHOWN_UNASKED) return { text: "A long change.", button: "Show its lines" };
  return undefined;
}

function Lines({ text, ...props }: Omit<ComponentProps<typeof PatchView>, "hunks"> & { text: string }): ReactNode {
  const patch = useMemo(() => parsePatch(text), [text]);
  const [shown, setShown] = useState(LINES_AT_ONCE);
  const hunks = useMemo(() => firstLines(patch.hunks, shown), [patch, shown]);
  const left = patch.hunks.reduce((sum, { changes }) => sum + changes.length, 0) - shown;
  return (
    <>
      {patch.hasHidden && (
        <p className="flex gap-2 border-b bg-warn/5 px-3 py-2">
          <TriangleAlert className="mt-0.5 text-warn" />
          It adds characters that an editor would not show, or that look like others. They are spelled out here as
          ‹U+…›.
        </p>
      )}
      <PatchView {...props} hunks={hunks} />
      {left > 0 && (
        <Remark>
          {count(left, "more line")}.<Button onClick={() => setShown(shown + LINES_AT_ONCE)}>Show more</Button>
        </Remark>
      )}
      {patch.remarks.length > 0 && <p className="border-t px-3 py-1.5 text-muted text-xs">{patch.remarks.join(" ")}</p>}
    </>
  );
}

function Body({ reader, ...props }: Omit<FileCardProps, "id">): ReactNode {
  const { file, comments, findings } = props;
  const placeholder = useRef<HTMLDivElement>(null);
  const [isAskedFor, setAskedFor] = useState(false);
  const [answer, setAnswer] = useState<Answer<string | null>>();
  const heldBack = isAskedFor || answer || comments.length + findings.length > 0 ? undefined : whyHeldBack(file);
  const key = patchKey(file);
  const isWanted = !heldBack && !answer;

  useEffect(() => {
    if (!isWanted || !reader || !placeholder.current) return undefined;
    const observer = new IntersectionObserver(
      (entries) => {
        if (!entries.some(({ isIntersecting }) => isIntersecting)) return;
        observer.disconnect();
        void reader.patch(key).then(setAnswer);
      },
      { rootMargin: NEAR },
    );
    observer.observe(placeholder.current);
    return () => observer.disconnect();
  }, [isWanted, reader, key]);

  if (heldBack) {
    return (
      <Remark>
        {heldBack.text}
        {heldBack.button && <Button onClick={() => setAskedFor(true)}>{heldBack.button}</Button>}
      </Remark>
    );
  }
  if (!answer) {
    // About as tall as its lines will be, so that the files far below are not fetched too.
    const rows = Math.min(LINES_SHOWN_UNASKED, (file.lines?.added ?? 0) + (file.lines?.removed ?? 0) + 2);
    return (
      <div ref={placeholder} style={{ minHeight: `${rows * 1.25}rem` }}>
        <Remark>
          <Spinner />
          Fetching its lines…
        </Remark>
      </div>
    );
  }
  if ("problem" in answer) {
    return (
      <Remark>
        {answer.problem}
        <Button onClick={() => setAnswer(undefined)}>Try again</Button>
      </Remark>
    );
  }
  if (answer.value === null) return <Remark>Too many changes to show: {sizesOf(file)}. Read them with git.</Remark>;
  return <Lines {...props} text={answer.value} />;
}

export const FileCard = memo(function FileCard({ id, ...props }: FileCardProps): ReactNode {
  const { file } = props;
  const [isOpen, setOpen] = useState(true);
  const remark = withoutLines(file);
  return (
    <div className="card overflow-clip">
      <h3 className={clsx("sticky top-14 z-1 bg-subtle md:top-12", isOpen && "border-b")}>
        <button
          id={id}
          type="button"
          aria-expanded={isOpen}
          onClick={() => setOpen(!isOpen)}
          className="flex w-full scroll-mt-16 items-center gap-2 px-3 py-2.5 text-left -outline-offset-2 md:py-2"
        >
          <ChevronRight className={clsx("size-3.5! text-muted transition-transform", isOpen && "rotate-90")} />
          <span className="min-w-0 flex-1 text-xs">
            <span className="mr-2 font-medium font-mono">{file.path}</span>{" "}
            <span className="text-muted">{factsOf(file).join(", ")}</span>
          </span>
          <LineCounts lines={file.lines} />
        </button>
      </h3>
      <div hidden={!isOpen}>{remark ? <Remark>{remark}</Remark> : <Body key={patchKey(file)} {...props} />}</div>
    </div>
  );
});
