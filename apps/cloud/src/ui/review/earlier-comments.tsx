"use client";
/** Comments that an agent has been given, each with what became of its code. */
import { count } from "@handback/protocol/wording";
import type { ReactNode } from "react";
import { Badge } from "../kit/badge.tsx";
import { Button } from "../kit/button.tsx";
import { Disclosure } from "../kit/disclosure.tsx";
import { revealHidden } from "../tasks/reveal-hidden.ts";
import { describePlace, type EarlierComment, FATES, isUntouched } from "./comments.ts";
import { type CommentEdits, type Commented, useComments } from "./use-comments.ts";

interface EarlierProps {
  comment: EarlierComment;
  edits: CommentEdits;
  /** Where it stands. */
  title: string;
  children?: ReactNode;
}

export function Earlier({ comment, edits, title, children }: EarlierProps): ReactNode {
  const { id, text, isResolved, fate = "unchanged" } = comment;
  const verb = isResolved ? "Reopen" : "Resolve";
  return (
    <div className="space-y-1.5 py-2 pr-2 pl-3">
      <div className="flex items-center gap-2">
        <p className="flex min-w-0 flex-1 flex-wrap items-center gap-x-2 gap-y-1 text-muted text-xs">
          <span className="min-w-0">{title}</span>
          <Badge tone={isUntouched(comment) && !isResolved ? "warn" : "neutral"}>{FATES[fate].label}</Badge>
        </p>
        <Button
          aria-label={`${verb} the comment on ${describePlace(comment)}`}
          onClick={() => edits.resolve(id, !isResolved)}
        >
          {verb}
        </Button>
      </div>
      {children}
      <p className="whitespace-pre-wrap">{text}</p>
    </div>
  );
}

function EarlierList(props: { label: string; comments: EarlierComment[]; edits: CommentEdits }): ReactNode {
  return (
    <ul aria-label={props.label} className="card divide-y">
      {props.comments.map((comment) => (
        <li key={comment.id}>
          <Earlier comment={comment} edits={props.edits} title={describePlace(comment)}>
            {comment.code.length > 0 && (
              <pre className="whitespace-pre-wrap rounded bg-subtle px-2 py-1 font-mono text-xs">
                {revealHidden(comment.code.join("\n"))}
              </pre>
            )}
          </Earlier>
        </li>
      ))}
    </ul>
  );
}

/** Above the diff, since that leaves out the files that have not changed. Those whose code is as it was come first. */
export function EarlierComments({ work }: { work: Commented | null }): ReactNode {
  const { earlier, edits } = useComments(work);
  const open = earlier.filter(({ isResolved }) => !isResolved);
  const resolved = earlier.filter(({ isResolved }) => isResolved);
  const untouched = open.filter(isUntouched);
  return (
    <>
      {open.length > 0 && (
        <div className="space-y-1.5">
          <p>
            <span className="font-medium">{count(open.length, "earlier comment")}</span>
            {untouched.length > 0 && <span className="text-muted">, {untouched.length} on unchanged code</span>}
          </p>
          <EarlierList label="Earlier comments" comments={[...new Set([...untouched, ...open])]} edits={edits} />
        </div>
      )}
      {resolved.length > 0 && (
        <Disclosure label={count(resolved.length, "resolved comment")}>
          <EarlierList label="Resolved comments" comments={resolved} edits={edits} />
        </Disclosure>
      )}
    </>
  );
}
