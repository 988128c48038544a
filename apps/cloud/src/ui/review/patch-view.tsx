"use client";
/** One file's lines, with their comments. It is one tab stop, in which the arrow keys choose a line. */
import { FindingBox, type OpenFinding } from "../opinions/finding-box.tsx";
import "react-diff-view/style/index.css";
import "./diff.css";
import {
  type CSSProperties,
  type KeyboardEvent,
  type ReactElement,
  type ReactNode,
  useCallback,
  useEffect,
  useId,
  useLayoutEffect,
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
import { Button } from "../kit/button.tsx";
import { CommentBox } from "./comment-box.tsx";
import { describeLine, type LineComment, placeKey } from "./comments.ts";
import { linesAcross, linesAt, placeOf, type ShownFile, startOf } from "./line-ranges.ts";
import { useColours } from "./use-colours.ts";
import type { CommentEdits } from "./use-comments.ts";

const STEPS: Record<string, number> = { ArrowDown: 1, ArrowUp: -1, PageDown: 20, PageUp: -20 };

/** How many comments are being written on this page. */
export const openCommentBoxes = createStore(0);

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

  /** The other end of a range that is being dragged out, or chosen with Shift and the arrow keys. */
  const [anchor, setAnchor] = useChange(changes);
  /** The next line that is pressed joins the open comment's range, as it does with Shift. */
  const [isExtending, setExtending] = useState(false);
  const isDragging = useRef(false);

  function commentAt(change: ChangeData): LineComment {
    const place = placeOf(file, change);
    return comments.find((comment) => placeKey(comment) === placeKey(place)) ?? { ...place, text: "" };
  }

  /** Opens the box under the last of these lines. What was typed in `carried` goes along, unless that line has a comment. */
  function begin(lines: ChangeData[], carried?: LineComment): void {
    const last = lines.at(-1);
    if (!last || !edits) return;
    const comment = commentAt(last);
    if ((lines.length > 1 || carried) && !comment.isOpenElsewhere) {
      const moves = carried && comment.text === "" && placeKey(carried) !== placeKey(comment);
      edits.write({ ...comment, startLine: startOf(lines, comment.side), ...(moves && { text: carried.text }) });
      if (moves) edits.remove(carried);
    }
    setCursor(last);
    setEditing(last);
    setAnchor(undefined);
    setExtending(false);
  }

  function press(change: ChangeData, withShift: boolean): void {
    if (editing && (withShift || isExtending)) {
      const open = commentAt(editing);
      const isBelow = changes.indexOf(change) > changes.indexOf(editing);
      begin(linesAcross(changes, [change, isBelow ? linesAt(changes, open)[0] : editing]), open);
    } else begin(linesAcross(changes, [change, withShift ? chosen : undefined]));
  }

  function drop(change: ChangeData): void {
    if (anchor && anchor !== change) begin(linesAcross(changes, [anchor, change]));
  }

  // New handlers would draw every line again, at each key of a comment.
  const latest = useRef({ press, drop });
  useLayoutEffect(() => {
    latest.current = { press, drop };
  });
  const events = useMemo((): Record<"gutter" | "code", EventMap> => {
    const dragging: EventMap = {
      onMouseEnter({ change }, { buttons }): void {
        if (change && isDragging.current && buttons === 1) setCursor(change);
      },
      onMouseUp({ change }): void {
        if (change && isDragging.current) latest.current.drop(change);
      },
    };
    const gutter: EventMap = {
      onClick: ({ change }, { shiftKey }) => change && latest.current.press(change, shiftKey),
      onMouseDown({ change }, { button, shiftKey }): void {
        if (!change || button !== 0 || shiftKey) return;
        isDragging.current = true;
        setAnchor(change);
        setCursor(change);
        function end(): void {
          isDragging.current = false;
          setAnchor(undefined);
        }
        addEventListener("mouseup", end, { once: true });
      },
    };
    // A finger is too broad for a line's number, so it may tap the line. A mouse selects text there.
    const pressByTouch: EventMap["onClick"] = ({ change }, { nativeEvent }) => {
      const isTap = (nativeEvent as PointerEvent).pointerType === "touch" && getSelection()?.isCollapsed;
      if (change && isTap) latest.current.press(change, false);
    };
    if (!edits) return { gutter: {}, code: {} };
    return { gutter: { ...dragging, ...gutter }, code: { ...dragging, onClick: pressByTouch } };
  }, [edits, setAnchor, setCursor]);

  const marked = useMemo(() => {
    const ranges = comments.flatMap((comment) => [
      ...(comment.text || editing ? [comment] : []),
      ...(comment.earlier ?? []),
    ]);
    const commented = ranges.flatMap((range) => (range.startLine ? linesAt(changes, range) : []));
    return [...commented, ...(anchor ? linesAcross(changes, [anchor, cursor]) : [])].map(getChangeKey);
  }, [changes, comments, editing, anchor, cursor]);

  const widgets = useMemo(() => {
    const written = new Map(comments.map((comment) => [placeKey(comment), comment]));
    const boxes: Record<string, ReactNode> = {};
    function leave(): void {
      setEditing(undefined);
      setExtending(false);
      frame.current?.focus({ preventScroll: true });
    }
    const noted = new Set([...comments, ...findings].map(({ line }) => line));
    for (const change of changes) {
      const place = placeOf(file, change);
      if (change !== editing && !noted.has(place.line)) continue;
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
          {change === editing && !comment.isOpenElsewhere && (
            <div className="flex items-center gap-2 border-t bg-subtle px-2 font-sans text-base md:text-sm">
              <Button variant="quiet" aria-pressed={isExtending} onClick={() => setExtending(!isExtending)}>
                {isExtending ? "Press the other end's number" : "Cover more lines"}
              </Button>
            </div>
          )}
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
  }, [file, changes, comments, findings, edits, editing, isExtending, setEditing]);

  const markCursor = useCallback(
    (row: { changes: ChangeData[] }): string | undefined =>
      cursor && row.changes.includes(cursor) ? "diff-cursor" : undefined,
    [cursor],
  );

  function steer(event: KeyboardEvent): void {
    if (event.target !== frame.current || !cursor || event.altKey || event.ctrlKey || event.metaKey) return;
    const step = STEPS[event.key];
    if (event.key === "Enter") begin(linesAcross(changes, [anchor, cursor]));
    else if (step) {
      const next = changes[Math.max(0, Math.min(changes.length - 1, changes.indexOf(cursor) + step))] ?? cursor;
      setAnchor(event.shiftKey ? (anchor ?? cursor) : undefined);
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
      selectedChanges={marked}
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
        Up and down choose a line, or with Shift a range. Enter comments on it.
      </p>
      <p aria-live="polite" className="sr-only select-none">
        {cursor &&
          `${cursor.type === "insert" ? "added " : ""}${describeLine(placeOf(file, cursor))}: ${cursor.content}`}
      </p>
    </div>
  );
}
