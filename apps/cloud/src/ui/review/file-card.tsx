"use client";
/** One changed file. Its lines are fetched when it comes near the screen or, if there are very many, when asked for. */
import { LIMITS } from "@handback/protocol/limits";
import { type ChangedFile, patchKey } from "@handback/protocol/review/channel";
import { clsx } from "clsx";
import { ChevronRight } from "lucide-react";
import { memo, type ReactNode, useEffect, useRef, useState } from "react";
import { flushSync } from "react-dom";
import { Button } from "../kit/button.tsx";
import { Spinner } from "../kit/spinner.tsx";
import { factsOf, sizesOf, withoutLines } from "./file-facts.ts";
import { FileLines, type FileLinesProps } from "./file-lines.tsx";
import { LineCounts } from "./file-list.tsx";
import { ImageChange } from "./image-change.tsx";
import { KeepPlace } from "./reading-place.tsx";
import { Remark, Unanswered } from "./remark.tsx";
import { useAnswer } from "./use-answer.ts";

/** More would push the rest out of sight. */
const LINES_SHOWN_UNASKED = 600;
const NEAR = "1200px 0px";

interface FileCardProps extends FileLinesProps {
  index: number;
  /** The work is being edited and cannot be merged here, so a file's lines may stay until its new ones have come. */
  isFollowed: boolean;
  isRead: boolean;
  onRead(file: ChangedFile, isRead: boolean): void;
  onFolded(index: number): void;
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

function Body(props: FileLinesProps): ReactNode {
  const { file, reader, comments, findings } = props;
  const frame = useRef<HTMLDivElement>(null);
  const [isAskedFor, setAskedFor] = useState(false);
  const [nearKey, setNearKey] = useState<string>();
  const [shown, setShown] = useState<{ file: ChangedFile; text: string }>();
  const key = patchKey(file);
  const isNear = nearKey === key;
  const heldBack = isAskedFor || shown || comments.length + findings.length > 0 ? undefined : whyHeldBack(file);
  const [answer, retry] = useAnswer(reader, { type: "patch", key }, isNear && !heldBack);
  const isStale = !shown || patchKey(shown.file) !== key;
  if (isStale && answer && "value" in answer && answer.value !== null) setShown({ file, text: answer.value });

  useEffect(() => {
    if (isNear || !frame.current) return undefined;
    const observer = new IntersectionObserver(
      (entries) => entries.some(({ isIntersecting }) => isIntersecting) && setNearKey(key),
      { rootMargin: NEAR },
    );
    observer.observe(frame.current);
    return () => observer.disconnect();
  }, [isNear, key]);

  function content(): ReactNode {
    if (heldBack) {
      return (
        <Remark>
          {heldBack.text}
          {heldBack.button && <Button onClick={() => setAskedFor(true)}>{heldBack.button}</Button>}
        </Remark>
      );
    }
    if (answer && "problem" in answer) return <Unanswered problem={answer.problem} onRetry={retry} />;
    if (answer?.value === null) return <Remark>Too many changes to show: {sizesOf(file)}. Read them with git.</Remark>;
    if (shown) return <FileLines {...props} {...shown} />;
    // About as tall as its lines will be, so that the files far below are not fetched too.
    const rows = Math.min(LINES_SHOWN_UNASKED, (file.lines?.added ?? 0) + (file.lines?.removed ?? 0) + 2);
    return (
      <div style={{ minHeight: `${rows * 1.25}rem` }}>
        <Remark>
          <Spinner />
          Fetching its lines…
        </Remark>
      </div>
    );
  }

  return (
    <div ref={frame} inert={isStale && !!shown && !answer}>
      <KeepPlace through={answer} />
      <ImageChange {...{ file, reader, isNear }} />
      {content()}
    </div>
  );
}

export const FileCard = memo(function FileCard(card: FileCardProps): ReactNode {
  const { index, isFollowed, isRead, onRead, onFolded, ...props } = card;
  const { file, comments, findings } = props;
  // A choice lasts as long as the mark does, so a read file unfolds when it changes.
  const [chosen, setChosen] = useState<{ isOpen: boolean; isRead: boolean }>();
  if (chosen && chosen.isRead !== isRead) setChosen(undefined);
  const isOpen = chosen?.isOpen ?? (!(isRead || file.generated) || comments.length + findings.length > 0);
  const remark = withoutLines(file);

  function fold(isFolded: boolean, isNowRead: boolean): void {
    flushSync(() => {
      if (isNowRead !== isRead) onRead(file, isNowRead);
      setChosen({ isOpen: !isFolded, isRead: isNowRead });
    });
    if (isFolded) onFolded(index);
  }

  return (
    <div data-file={index} className="card scroll-mt-26 overflow-clip md:scroll-mt-22">
      <div className={clsx("sticky top-26 z-1 flex bg-subtle md:top-22", isOpen && "border-b")}>
        <h3 className="min-w-0 flex-1">
          <button
            type="button"
            aria-expanded={isOpen}
            onClick={() => fold(isOpen, isRead)}
            className="flex size-full items-center gap-2 px-3 py-2.5 text-left -outline-offset-2 md:py-2"
          >
            <ChevronRight className={clsx("size-3.5! text-muted transition-transform", isOpen && "rotate-90")} />
            <span className="min-w-0 flex-1 text-xs">
              <span className="mr-2 font-medium font-mono">{file.path}</span>{" "}
              <span className="text-muted">{factsOf(file).join(", ")}</span>
            </span>
            <LineCounts lines={file.lines} />
          </button>
        </h3>
        <label className="flex cursor-pointer items-center gap-1.5 border-l px-3 text-xs">
          <input
            type="checkbox"
            aria-label={`Read: ${file.path}`}
            className="size-3.5 accent-action"
            checked={isRead}
            onChange={() => fold(!isRead, !isRead)}
          />
          Read
        </label>
      </div>
      <KeepPlace through={isOpen} />
      <div hidden={!isOpen}>
        {remark ? <Remark>{remark}</Remark> : <Body key={isFollowed ? "" : patchKey(file)} {...props} />}
      </div>
    </div>
  );
});
