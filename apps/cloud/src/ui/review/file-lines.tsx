"use client";
/** A file's patch, with as many of the lines around it as are asked for or commented on. */
import { LIMITS } from "@handback/protocol/limits";
import { type ChangedFile, patchKey } from "@handback/protocol/review/channel";
import { count } from "@handback/protocol/wording";
import { ArrowDown, ArrowUp, TriangleAlert, UnfoldVertical } from "lucide-react";
import { type ComponentProps, type ReactNode, useCallback, useMemo, useState } from "react";
import type { HunkData } from "react-diff-view";
import { Button } from "../kit/button.tsx";
import { Spinner } from "../kit/spinner.tsx";
import { LINES_AT_ONCE } from "./diff-limits.ts";
import type { DiffReader } from "./diff-reader.ts";
import { CONTEXT_LINES, gapBetween, isInHunks, type LineRange, mayGoOn, splitLines, withLines } from "./more-lines.ts";
import { firstLines, parsePatch } from "./parse-patch.ts";
import { PatchView } from "./patch-view.tsx";
import { KeepPlace } from "./reading-place.tsx";
import { Remark, Unanswered } from "./remark.tsx";
import { useAnswer } from "./use-answer.ts";

const LINES_AT_A_PRESS = 20;
const WHOLE_FILE = { from: 1, to: Number.MAX_SAFE_INTEGER };

export type FileLinesProps = Omit<ComponentProps<typeof PatchView>, "hunks" | "heading"> & {
  file: ChangedFile;
  reader: DiffReader | undefined;
};

interface GapProps {
  gap: LineRange;
  isLast?: boolean;
  onShow(range: LineRange): void;
}

function GapButton({ children, ...props }: Pick<ComponentProps<"button">, "children" | "onClick">): ReactNode {
  const style = "flex h-9 shrink-0 items-center gap-1 px-2.5 font-sans text-ink text-xs hover:bg-hover md:h-7";
  return (
    <button type="button" className={`${style} -outline-offset-2 [&_svg]:size-3.5!`} {...props}>
      {children}
    </button>
  );
}

function Gap({ gap: { from, to }, isLast, onShow }: GapProps): ReactNode {
  if (to < from) return null;
  if (to - from < LINES_AT_A_PRESS) {
    return (
      <GapButton onClick={() => onShow({ from, to })}>
        <UnfoldVertical />
        Show {count(to - from + 1, "line")}
      </GapButton>
    );
  }
  return (
    <>
      {from > 1 && (
        <GapButton onClick={() => onShow({ from, to: from + LINES_AT_A_PRESS - 1 })}>
          <ArrowDown />
          More <span className="sr-only">after line {from - 1}</span>
        </GapButton>
      )}
      {!isLast && (
        <GapButton onClick={() => onShow({ from: to - LINES_AT_A_PRESS + 1, to })}>
          <ArrowUp />
          More <span className="sr-only">before line {to + 1}</span>
        </GapButton>
      )}
    </>
  );
}

export function FileLines({ text, reader, ...props }: FileLinesProps & { text: string }): ReactNode {
  const { file, comments, findings } = props;
  const patch = useMemo(() => parsePatch(text), [text]);
  const [shown, setShown] = useState(LINES_AT_ONCE);
  const [ranges, setRanges] = useState<LineRange[]>([]);
  const show = useCallback((range: LineRange) => setRanges((others) => [...others, range]), []);
  const canGrow = !!file.before?.bytes && !!file.after?.bytes && file.after.bytes <= LIMITS.wholeFileBytes;
  const isAsked = (line: number): boolean => ranges.some(({ from, to }) => from <= line && line <= to);
  const unseen = [...comments, ...findings]
    .flatMap(({ side, line, startLine = line }) => (side === "new" ? [startLine, line] : []))
    .filter((line) => !isInHunks(patch.hunks, line) && !isAsked(line));
  if (canGrow && unseen.length > 0) {
    setRanges([...ranges, ...unseen.map((line) => ({ from: line - CONTEXT_LINES, to: line + CONTEXT_LINES }))]);
  }

  const isWanted = canGrow && ranges.length > 0;
  const [whole, retry] = useAnswer(reader, { type: "text", key: patchKey(file) }, isWanted);
  const lines = useMemo(() => (whole && "value" in whole ? splitLines(whole.value) : undefined), [whole]);
  const all = useMemo(() => (lines ? withLines(patch, lines, ranges) : patch.hunks), [patch, lines, ranges]);
  const hunks = useMemo(() => firstLines(all, shown), [all, shown]);
  const left = all.reduce((sum, { changes }) => sum + changes.length, 0) - shown;
  const total = lines?.length ?? (mayGoOn(patch.hunks) ? WHOLE_FILE.to : 0);
  const gaps = [...all, undefined].map((below, index) => gapBetween(all[index - 1], below, total));

  const heading = useCallback(
    (hunk: HunkData, above: HunkData | undefined): ReactNode => {
      const gap = gapBetween(above, hunk, 0);
      if (gap.to < gap.from) return null;
      return (
        <div className="-mx-[1ch] -my-1 flex items-center">
          <Gap gap={gap} onShow={show} />
          <span className="truncate px-[1ch]">{hunk.content}</span>
        </div>
      );
    },
    [show],
  );

  return (
    <>
      <KeepPlace through={hunks} />
      {patch.hasHidden && (
        <p className="flex gap-2 border-b bg-warn/5 px-3 py-2">
          <TriangleAlert className="mt-0.5 text-warn" />
          It adds characters that an editor would not show, or that look like others. They are spelled out here as
          ‹U+…›.
        </p>
      )}
      <PatchView {...props} hunks={hunks} heading={canGrow ? heading : undefined} />
      {left > 0 && (
        <Remark>
          {count(left, "more line")}.<Button onClick={() => setShown(shown + LINES_AT_ONCE)}>Show more</Button>
        </Remark>
      )}
      {canGrow && gaps.some(({ from, to }) => from <= to) && (
        <div className="flex items-center bg-subtle">
          {left <= 0 && <Gap gap={gapBetween(all.at(-1), undefined, total)} isLast onShow={show} />}
          <span className="flex-1">{isWanted && !whole && <Spinner />}</span>
          <GapButton onClick={() => show(WHOLE_FILE)}>Show the whole file</GapButton>
        </div>
      )}
      {whole && "problem" in whole && <Unanswered problem={whole.problem} onRetry={retry} />}
      {patch.remarks.length > 0 && <p className="border-t px-3 py-1.5 text-muted text-xs">{patch.remarks.join(" ")}</p>}
    </>
  );
}
