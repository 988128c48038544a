"use client";
/** A diff's files, a page at a time, under a bar whose list leads to each. */
import type { ChangedFile, Overview } from "@handback/protocol/review/channel";
import { count } from "@handback/protocol/wording";
import { Columns2, Rows2 } from "lucide-react";
import { type ReactNode, useCallback, useMemo, useRef, useState } from "react";
import { flushSync } from "react-dom";
import { useRemembered } from "../browser/use-remembered.ts";
import { Button } from "../kit/button.tsx";
import { FindingBox, useOpenFindings } from "../opinions/finding-box.tsx";
import type { OfferedFinding } from "../opinions/findings.ts";
import { CommentList } from "./comment-list.tsx";
import { type LinePlace, OUTSIDE_DIFF, writtenComments } from "./comments.ts";
import { CommitList } from "./commit-list.tsx";
import type { DiffReader } from "./diff-reader.ts";
import { FileCard } from "./file-card.tsx";
import { FileChooser } from "./file-chooser.tsx";
import { KeepPlace, landOn } from "./reading-place.tsx";
import { type Commented, useComments } from "./use-comments.ts";
import { useReadMarks } from "./use-read-marks.ts";

/** As many as a phone lays out without a pause. */
const PAGE_FILES = 100;
const NONE: never[] = [];

interface DiffFilesProps {
  overview: Overview;
  reader: DiffReader | undefined;
  report: Commented | null;
  findings: readonly OfferedFinding[];
  /** The work is still being edited. */
  isFollowed?: boolean;
}

function isOn({ path, before, after }: ChangedFile, comment: LinePlace): boolean {
  return comment.path === path && comment.version === (comment.side === "old" ? before : after)?.id;
}

function generatedLast(one: ChangedFile, other: ChangedFile): number {
  return Number(!!one.generated) - Number(!!other.generated);
}

export function DiffFiles({ overview, reader, report, findings, isFollowed = false }: DiffFilesProps): ReactNode {
  const { totals, whole } = overview;
  const files = useMemo(() => overview.files.toSorted(generatedLast), [overview.files]);
  const { isRead, setRead } = useReadMarks();
  const read = files.filter(isRead).length;
  const list = useRef<HTMLDivElement>(null);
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

  const goTo = useCallback((index: number) => {
    flushSync(() => setShown((amount) => Math.max(amount, index + 1)));
    const card = list.current?.querySelector(`[data-file="${index}"]`);
    if (card) landOn(card);
  }, []);
  const goPast = useCallback((index: number) => goTo(Math.min(index + 1, files.length - 1)), [goTo, files.length]);

  return (
    <div ref={list} data-files className="space-y-3">
      <KeepPlace through={overview.files} />
      <CommitList commits={overview.commits} shown={overview.shown} reader={reader} />
      <div className="sticky top-14 z-2 flex h-12 items-center gap-3 bg-surface [overflow-anchor:none] md:top-12 md:h-10">
        <FileChooser {...{ files, totals, isRead }} onChoose={goTo} />
        <p className="text-muted text-xs">
          {read} of {totals.files} read
          <span className="mt-0.5 block h-1 overflow-hidden rounded-full bg-hover">
            <span className="block h-full bg-action" style={{ width: `${(100 * read) / totals.files}%` }} />
          </span>
        </p>
        <Button
          variant="quiet"
          className="ml-auto"
          icon={view === "split" ? <Rows2 /> : <Columns2 />}
          onClick={() => setLayout({ view: view === "split" ? "unified" : "split" })}
        >
          <span className="max-md:sr-only">{view === "split" ? "Show unified" : "Show split"}</span>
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
            {...{ file, index, reader, view, isFollowed }}
            isRead={isRead(file)}
            onRead={setRead}
            onFolded={goPast}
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
    </div>
  );
}
