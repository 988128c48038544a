"use client";
/** In a later round: the choice between what has changed since the review, and the whole work. */
import type { Overview } from "@handback/protocol/review/channel";
import { count, listSome } from "@handback/protocol/wording";
import { clsx } from "clsx";
import type { ReactNode } from "react";
import { Notice } from "../kit/notice.tsx";

interface ReviewScopeProps {
  overview: Overview;
  isSince: boolean;
  onChange(isSince: boolean): void;
}

export function hasNews({ sinceReview }: Overview): boolean {
  return sinceReview !== null && sinceReview.totals.files + sinceReview.conflicts.length > 0;
}

export function ReviewScope({ overview, isSince, onChange }: ReviewScopeProps): ReactNode {
  const { sinceReview, totals } = overview;
  if (!sinceReview) return null;
  const { conflicts } = sinceReview;
  if (!hasNews(overview)) return <Notice tone="neutral">Nothing in the work has changed since your review.</Notice>;
  const choice = (label: string, files: number, value: boolean): ReactNode => (
    <button
      type="button"
      aria-pressed={isSince === value}
      onClick={() => onChange(value)}
      className={clsx(
        "rounded px-3 py-1.5 max-md:flex-1 md:py-1",
        isSince === value ? "bg-surface font-medium shadow-sm" : "text-muted",
      )}
    >
      {label} <span className="font-normal text-muted text-xs max-md:block">{count(files, "file")}</span>
    </button>
  );
  return (
    <>
      <div className="flex gap-0.5 rounded-md border bg-subtle p-0.5 md:w-fit">
        {choice("Since your review", sinceReview.totals.files, true)}
        {choice("The whole work", totals.files, false)}
      </div>
      {isSince && conflicts.length > 0 && (
        <Notice tone="neutral">
          The base has changed the same lines as the work that you reviewed, so these files are compared with the base:{" "}
          {listSome(conflicts)}.
        </Notice>
      )}
    </>
  );
}
