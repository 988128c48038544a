/** A task's comments among its changes, oldest first, and the box for the next comment. */
import type { ReactNode } from "react";
import type { CommentView, Timeline } from "../../core/comments/get-timeline.ts";
import type { UnseenAlert } from "../../core/inbox/alerts.ts";
import { taskPath } from "../../core/links.ts";
import { buttonStyle } from "../kit/button-style.ts";
import { Link } from "../kit/link.tsx";
import { Markdown } from "../kit/markdown.tsx";
import { Section } from "../kit/page.tsx";
import { withQuery } from "../kit/query.ts";
import { TimeAgo } from "../kit/time-ago.tsx";
import { revealHidden } from "../tasks/reveal-hidden.ts";
import { ActivityLine } from "../workspaces/activity-list.tsx";
import { CommentCard, type Commented, NewComment } from "./comment-forms.tsx";
import { SeenMark } from "./seen-mark.tsx";

/** A page's comments share the Markdown limits of one long text, but no comment gets less than a fifth of them. */
const MOST_SHARES = 5;

interface TaskTimelineProps extends Commented {
  timeline: Timeline;
  alerts: readonly UnseenAlert[];
  /** The name of the agent that works on the task now. */
  agentAtWork: string | undefined;
}

function Heading({ by, at, editedAt }: CommentView): ReactNode {
  return (
    <p className="flex min-w-0 flex-wrap items-baseline gap-x-2 text-muted text-xs">
      <span className="wrap-anywhere font-medium text-ink text-sm">{revealHidden(by)}</span>
      <TimeAgo at={at} />
      {editedAt && <span>Edited</span>}
    </p>
  );
}

export function TaskTimeline({ timeline, alerts, agentAtWork, ...on }: TaskTimelineProps): ReactNode {
  const { entries, earlier, isLatest } = timeline;
  const path = taskPath(on.workspaceId, on.task);
  const among = Math.min(MOST_SHARES, entries.filter(({ kind }) => kind === "comment").length);

  function card(comment: CommentView): ReactNode {
    const { id, text, isOwn, mayDelete } = comment;
    const alert = alerts.find(({ commentId }) => commentId === id);
    return (
      <li
        key={`comment ${id}`}
        id={`comment-${id}`}
        className="card relative scroll-my-24 space-y-1 px-3 pt-2 pb-3 target:border-accent"
      >
        <CommentCard
          {...on}
          comment={{ id, text: isOwn ? text : "", isOwn, mayDelete }}
          heading={<Heading {...comment} />}
        >
          {alert && <SeenMark workspaceId={on.workspaceId} id={alert.id} />}
          <Markdown among={among}>{text}</Markdown>
        </CommentCard>
      </li>
    );
  }

  return (
    <Section title="Activity">
      {earlier && (
        <Link href={withQuery(path, earlier)} scroll={false} className={buttonStyle()}>
          Show earlier
        </Link>
      )}
      <ol className="space-y-2.5 empty:hidden">
        {entries.map((entry) =>
          entry.kind === "comment" ? (
            card(entry)
          ) : (
            <li key={entry.id} className="flex items-baseline gap-2 px-3 text-muted text-sm">
              <ActivityLine {...entry} />
            </li>
          ),
        )}
      </ol>
      {!isLatest && (
        <Link href={path} scroll={false} className={buttonStyle()}>
          Show the latest
        </Link>
      )}
      <NewComment
        {...on}
        latestPath={isLatest ? undefined : path}
        hint={
          agentAtWork
            ? `${agentAtWork} is at work, and is not sent new comments.`
            : "An agent reads the comments that its Start shows."
        }
      />
    </Section>
  );
}
