"use client";
import type { ChangedFile, Overview } from "@handback/protocol/review/channel";
import { count } from "@handback/protocol/wording";
import { Columns2, Rows2 } from "lucide-react";
import { type ReactNode, useCallback, useId, useState } from "react";
import { flushSync } from "react-dom";
import { useRemembered } from "../browser/use-remembered.ts";
import { Button } from "../kit/button.tsx";
import { Disclosure } from "../kit/disclosure.tsx";
/** A diff's files, a page at a time, under a list that leads to each. */
import { FindingBox, useOpenFindings } from "../opinions/finding-box.tsx";
import type { OfferedFinding } from "../opinions/findings.ts";
import { CommentList } from "./comment-list.tsx";
import { type LinePlace, OUTSIDE_DIFF, writtenComments } from "./comments.ts";
import type { DiffReader } from "./diff-reader.ts";
import { FileCard } from "./file-card.tsx";
import { FileList, Totals } from "./file-list.tsx";
import { type Commented, useComments } from "./use-comments.ts";

/** As many as a phone lays out without a pause. */
const PAGE_FILES = 100;
const NONE: never[] = [];

interface DiffFilesProps {
  overview: Overview;
  reader: DiffReader | undefined;
  report: Commented | null;
  findings: readonly OfferedFinding[];
}

function isOn({ path, before, after }: ChangedFile, comment: LinePlace): boolean {
  return comment.path === path && comment.version === (comment.side === "old" ? before : after)?.id;
}

export function DiffFiles({ overview: { files, totals, whole }, reader, report, findings }: DiffFilesProps): ReactNode {
  const prefix = useId();
  const [shown, setShown] = useState(PAGE_FILES);
  const [{ view }, setLayout] = useRemembered("localStorage", "diff-layout", {
    view: "unified" as "unified" | "split",
  });
  const { comments, edits } = useComments(report);
  const isCurrent = useCallback(
    (place: LinePlace) => [files, whole?.files ?? []].some((list) => list.some((file) => isOn(file, place))),
    [files, whole],
  );
  const written = writtenComments(comments);
  const outside = written.filter(({ version }) => version === OUTSIDE_DIFF);
  const outdated = written.filter((comment) => !isCurrent(comment) && !outside.includes(comment));
  const open = useOpenFindings(findings, report?.sessionId, edits);

  function goTo(index: number): void {
    flushSync(() => setShown(Math.max(shown, index + 1)));
    const heading = document.getElementById(prefix + index);
    heading?.scrollIntoView();
    heading?.focus();
  }

  return (
    <>
      <div className="relative">
        <Disclosure label={<Totals totals={totals} />}>
          <div className="max-h-80 overflow-y-auto">
            <FileList files={files} totals={totals} onChoose={goTo} />
          </div>
        </Disclosure>
        <Button
          variant="quiet"
          className="absolute -top-0.5 right-0"
          icon={view === "split" ? <Rows2 /> : <Columns2 />}
          onClick={() => setLayout({ view: view === "split" ? "unified" : "split" })}
        >
          {view === "split" ? "Show unified" : "Show split"}
        </Button>
      </div>
      {report && (
        <p className="text-muted text-xs">
          {written.length > 0
            ? `Request changes sends your ${count(written.length, "comment")}.`
            : "To comment on a line, press its number."}
        </p>
      )}
      <CommentList label="Comments on files that have changed since" comments={outdated} onRemove={edits.remove} />
      <CommentList label="Comments on lines outside the diff" comments={outside} onRemove={edits.remove} />
      {open.map((finding) => finding.version === OUTSIDE_DIFF && <FindingBox key={finding.id} finding={finding} />)}
      {files.slice(0, shown).map((file, index) => {
        const own = comments.filter((comment) => isOn(file, comment));
        const found = open.filter((finding) => isOn(file, finding));
        return (
          <FileCard
            key={`${file.status} ${file.path}`}
            id={prefix + index}
            {...{ file, reader, view }}
            comments={own.length > 0 ? own : NONE}
            findings={found.length > 0 ? found : NONE}
            edits={report ? edits : undefined}
          />
        );
      })}
      {shown < files.length && (
        <Button onClick={() => setShown(shown + PAGE_FILES)}>
          Show more ({count(files.length - shown, "file")} left)
        </Button>
      )}
      {shown >= files.length && totals.files > files.length && (
        <p className="text-muted">
          {count(totals.files - files.length, "more file")} cannot be listed. Read them with git.
        </p>
      )}
    </>
  );
}
