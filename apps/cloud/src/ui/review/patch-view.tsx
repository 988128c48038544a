"use client";
/** One file's lines, with their comments. It is one tab stop, in which the arrow keys choose a line. */
import { FindingBox, type OpenFinding } from "../opinions/finding-box.tsx";
import "react-diff-view/style/index.css";
import "./diff.css";
import type { ChangedFile } from "@handback/protocol/review/channel";
import {
  type CSSProperties,
  type KeyboardEvent,
  type ReactElement,
  type ReactNode,
  useCallback,
  useEffect,
  useId,
  useMemo,
  useRef,
  useState,
} from "react";
import {
  type ChangeData,
  Decoration,
  Diff,
  type EventMap,
  getChangeKey,
  Hunk,
  type HunkData,
  type ViewType,
} from "react-diff-view";
import { createStore } from "../browser/store.ts";
import { CommentBox } from "./comment-box.tsx";
import { describeLine, type LineComment, type LinePlace, placeKey } from "./comments.ts";
import { useColours } from "./use-colours.ts";
import type { CommentEdits } from "./use-comments.ts";

const STEPS: Record<string, number> = { ArrowDown: 1, ArrowUp: -1, PageDown: 20, PageUp: -20 };

/** How many comments are being written on this page. */
export const openCommentBoxes = createStore(0);

type ShownFile = Pick<ChangedFile, "path" | "status"> & Partial<Pick<ChangedFile, "before" | "after">>;

interface PatchViewProps {
  file: ShownFile;
  hunks: HunkData[];
  view: ViewType;
  /** What stands above a hunk, if not its own first line. */
  heading?(hunk: HunkData, above: HunkData | undefined): ReactNode;
  /** This file's. */
  comments: readonly LineComment[];
  findings: readonly OpenFinding[];
  /** Undefined if nobody would get a comment. */
  edits: CommentEdits | undefined;
}

function placeOf({ path, before, after }: ShownFile, change: ChangeData): LinePlace {
  if (change.type === "delete") return { path, side: "old", line: change.lineNumber, version: before?.id ?? "" };
  const line = change.type === "insert" ? change.lineNumber : change.newLineNumber;
  return { path, side: "new", line, version: after?.id ?? "" };
}

function renderHunks(hunks: HunkData[], heading: PatchViewProps["heading"]): ReactElement[] {
  return hunks.flatMap((hunk, index) => {
    const key = `${hunk.oldStart} ${hunk.newStart}`;
    const head = heading ? heading(hunk, hunks[index - 1]) : hunk.content;
    const lines = <Hunk key={key} hunk={hunk} />;
    return head ? [<Decoration key={`head ${key}`}>{head}</Decoration>, lines] : [lines];
  });
}

function gutterWidth(hunks: HunkData[]): CSSProperties {
  const last = hunks.at(-1);
  const highest = last ? Math.max(last.oldStart + last.oldLines, last.newStart + last.newLines) : 0;
  return { "--gutter": `${Math.max(2, String(highest).length) + 2}ch` } as CSSProperties;
}

/** One of the lines. It is kept by its number, since showing more lines makes them anew. */
function useChange(changes: ChangeData[]): [ChangeData | undefined, (change: ChangeData | undefined) => void] {
  const [key, setKey] = useState<string>();
  const change = useMemo(() => (key ? changes.find((one) => getChangeKey(one) === key) : undefined), [changes, key]);
  return [change, useCallback((chosen) => setKey(chosen && getChangeKey(chosen)), [])];
}

export function PatchView({ file, hunks, view, heading, comments, findings, edits }: PatchViewProps): ReactNode {
  const frame = useRef<HTMLDivElement>(null);
  const hintId = useId();
  const changes = useMemo(() => hunks.flatMap((hunk) => hunk.changes), [hunks]);
  const tokens = useColours(hunks, file.path);
  const [chosen, setCursor] = useChange(changes);
  const cursor = chosen ?? changes.find(({ type }) => type !== "normal");
  const [editing, setEditing] = useChange(changes);
  const isEditing = editing !== undefined;
  useEffect(() => {
    if (!isEditing) return undefined;
    openCommentBoxes.set(openCommentBoxes.get() + 1);
    return () => openCommentBoxes.set(openCommentBoxes.get() - 1);
  }, [isEditing]);

  const events = useMemo((): Record<"gutter" | "code", EventMap> => {
    function begin({ change }: { change: ChangeData | null }): void {
      if (!change || !edits) return;
      setCursor(change);
      setEditing(change);
    }
    // A finger is too broad for a line's number, so it may tap the line. A mouse selects text there.
    const beginByTouch: EventMap["onClick"] = (args, { nativeEvent }) => {
      if ((nativeEvent as PointerEvent).pointerType === "touch" && getSelection()?.isCollapsed) begin(args);
    };
    return { gutter: { onClick: begin }, code: { onClick: beginByTouch } };
  }, [edits, setCursor, setEditing]);

  const widgets = useMemo(() => {
    const written = new Map(comments.map((comment) => [placeKey(comment), comment]));
    const boxes: Record<string, ReactNode> = {};
    function leave(): void {
      setEditing(undefined);
      frame.current?.focus({ preventScroll: true });
    }
    for (const change of changes) {
      const place = placeOf(file, change);
      const comment = written.get(placeKey(place)) ?? { ...place, text: "" };
      const hasComment = change === editing || comment.text.trim() !== "" || "earlier" in comment;
      const found = findings.filter(({ side, line }) => side === place.side && line === place.line);
      if (!edits || (!hasComment && found.length === 0)) continue;
      boxes[getChangeKey(change)] = (
        <>
          {found.map((finding) => (
            <div key={finding.id} className="border-y bg-subtle p-2">
              <FindingBox finding={finding} />
            </div>
          ))}
          {hasComment && (
            <CommentBox
              {...{ comment, edits }}
              isEditing={change === editing}
              onEdit={() => setEditing(change)}
              onLeave={leave}
            />
          )}
        </>
      );
    }
    return boxes;
  }, [file, changes, comments, findings, edits, editing, setEditing]);

  const markCursor = useCallback(
    (row: { changes: ChangeData[] }): string | undefined =>
      cursor && row.changes.includes(cursor) ? "diff-cursor" : undefined,
    [cursor],
  );

  function steer(event: KeyboardEvent): void {
    if (event.target !== frame.current || !cursor || event.altKey || event.ctrlKey || event.metaKey) return;
    const step = STEPS[event.key];
    if (event.key === "Enter") setEditing(cursor);
    else if (step) {
      const next = changes[Math.max(0, Math.min(changes.length - 1, changes.indexOf(cursor) + step))] ?? cursor;
      setCursor(next);
      const cell = frame.current.querySelector(`[data-change-key="${getChangeKey(next)}"]`);
      cell?.parentElement?.scrollIntoView({ block: "nearest" });
    } else return;
    event.preventDefault();
  }

  const lines = (
    <Diff
      {...{ hunks, tokens, widgets }}
      viewType={view}
      diffType={file.status === "added" ? "add" : file.status === "deleted" ? "delete" : "modify"}
      className={edits && "diff-commentable"}
      gutterEvents={events.gutter}
      codeEvents={events.code}
      generateLineClassName={markCursor}
      optimizeSelection
    >
      {(shown) => renderHunks(shown, heading)}
    </Diff>
  );
  if (!edits) return <div style={gutterWidth(hunks)}>{lines}</div>;
  return (
    // biome-ignore lint/a11y/useSemanticElements: a fieldset is for a form's controls
    <div
      ref={frame}
      role="group"
      // biome-ignore lint/a11y/noNoninteractiveTabindex: the keys choose a line in it
      tabIndex={0}
      aria-label={`Lines of ${file.path}`}
      aria-describedby={hintId}
      onKeyDown={steer}
      style={gutterWidth(hunks)}
      className="group/lines relative -outline-offset-1"
    >
      {lines}
      <p
        id={hintId}
        className="sticky bottom-0 hidden border-t bg-subtle px-3 py-1 text-muted text-xs md:group-focus-visible/lines:block"
      >
        Up and down choose a line. Enter comments on it.
      </p>
      <p aria-live="polite" className="sr-only select-none">
        {cursor &&
          `${cursor.type === "insert" ? "added " : ""}${describeLine(placeOf(file, cursor))}: ${cursor.content}`}
      </p>
    </div>
  );
}
