"use client";
/** The commits of a session's own work, fetched when their list is unfolded. */
import type { Overview } from "@handback/protocol/review/channel";
import { shortId } from "@handback/protocol/sessions/vocabulary";
import { count } from "@handback/protocol/wording";
import { type ReactNode, useState } from "react";
import { Disclosure } from "../kit/disclosure.tsx";
import { Spinner } from "../kit/spinner.tsx";
import { revealHidden } from "../tasks/reveal-hidden.ts";
import type { DiffReader } from "./diff-reader.ts";
import { Unanswered } from "./remark.tsx";
import { useAnswer } from "./use-answer.ts";

type CommitListProps = Pick<Overview, "commits" | "shown"> & { reader: DiffReader | undefined };

function Commits({ commits, reader }: CommitListProps): ReactNode {
  const [answer, retry] = useAnswer(reader, { type: "commits" });
  if (!answer) return <Spinner />;
  if ("problem" in answer) return <Unanswered problem={answer.problem} onRetry={retry} />;
  const earlier = commits - answer.value.length;
  return (
    <ol aria-label="Commits" className="card divide-y *:px-3 *:py-1.5">
      {earlier > 0 && <li className="text-muted">{count(earlier, "earlier commit")}</li>}
      {answer.value.map(({ id, subject, author }) => (
        <li key={id} className="flex flex-wrap items-baseline gap-x-3">
          <span className="min-w-48 flex-1">{revealHidden(subject)}</span>
          <span className="text-muted text-xs">
            {revealHidden(author)} · <span className="font-mono">{shortId(id)}</span>
          </span>
        </li>
      ))}
    </ol>
  );
}

export function CommitList(props: CommitListProps): ReactNode {
  const { commits, shown } = props;
  const [isOpen, setOpen] = useState(false);
  if (commits === 0) return null;
  return (
    <Disclosure label="Commits" onToggle={setOpen}>
      {isOpen && <Commits key={`${shown.base} ${shown.head}`} {...props} />}
    </Disclosure>
  );
}
