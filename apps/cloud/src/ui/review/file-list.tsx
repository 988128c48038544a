/** Changed files by name, with their line counts. */
import type { ChangeSummary, FileCount } from "@handback/protocol/review/changes";
import { count } from "@handback/protocol/wording";
import { Check, FileDiff, FileMinus, FilePlus, FileSymlink } from "lucide-react";
import type { ReactNode } from "react";
import type { ReviewOffer } from "./review-offer.ts";

const MARKS = { added: FilePlus, deleted: FileMinus, modified: FileDiff, renamed: FileSymlink };

export function LineCounts({ lines }: Pick<FileCount, "lines">): ReactNode {
  if (!lines || lines.added + lines.removed === 0) return null;
  return (
    <span className="inline-flex shrink-0 gap-1.5 font-mono text-xs">
      {lines.added > 0 && <span className="text-good">+{lines.added.toLocaleString("en")}</span>}
      {lines.removed > 0 && <span className="text-bad">−{lines.removed.toLocaleString("en")}</span>}
    </span>
  );
}

export function Totals({ totals }: Pick<ChangeSummary, "totals">): ReactNode {
  return (
    <span className="inline-flex items-baseline gap-2">
      {count(totals.files, "file")}
      <LineCounts lines={totals} />
    </span>
  );
}

function Row({ file, isRead }: { file: FileCount; isRead?: boolean }): ReactNode {
  const Mark = MARKS[file.status];
  return (
    <>
      <Mark role="img" aria-hidden={false} aria-label={file.status} className="size-3.5! text-muted" />
      <span className="min-w-0 flex-1 font-mono text-xs">{file.path}</span>
      {isRead && <Check role="img" aria-hidden={false} aria-label="read" className="size-3.5! text-good" />}
      <LineCounts lines={file.lines} />
    </>
  );
}

const ROW = "flex w-full items-center gap-2 px-3 py-2.5 text-left md:py-1.5";

interface FileListProps extends ChangeSummary {
  isRead?(index: number): boolean;
  onChoose?(index: number): void;
}

export function FileList({ files, totals, isRead, onChoose }: FileListProps): ReactNode {
  return (
    <ul aria-label="Changed files" className="card divide-y overflow-hidden">
      {files.map((file, index) => (
        <li key={index} className={onChoose ? undefined : ROW}>
          {onChoose ? (
            <button type="button" className={`${ROW} -outline-offset-2 hover:bg-hover`} onClick={() => onChoose(index)}>
              <Row file={file} isRead={isRead?.(index)} />
            </button>
          ) : (
            <Row file={file} />
          )}
        </li>
      ))}
      {totals.files > files.length && (
        <li className={`${ROW} text-muted`}>and {count(totals.files - files.length, "more file")}</li>
      )}
    </ul>
  );
}

/** What the report kept of the changes, for whoever cannot see the diff just now. */
export function StoredChanges({ changes }: Pick<ReviewOffer, "changes">): ReactNode {
  if (!changes) return null;
  return (
    <div className="space-y-2">
      <p className="text-muted">
        At the hand-back: <Totals totals={changes.totals} />
      </p>
      {changes.files.length > 0 && <FileList {...changes} />}
    </div>
  );
}
