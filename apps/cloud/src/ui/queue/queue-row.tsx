/** One entry on the queue's page: where it stands or why it waits, what came of it, and what it used. */

import { hasResult } from "@handback/protocol/queue/vocabulary";
import { describeLeaving } from "@handback/protocol/queue/wording";
import { formatUsage, isUsed } from "@handback/protocol/sessions/usage";
import { isActive } from "@handback/protocol/sessions/vocabulary";
import { isClosed } from "@handback/protocol/tasks/vocabulary";
import { excerpt } from "@handback/protocol/wording";
import { CircleAlert } from "lucide-react";
import type { ReactNode } from "react";
import type { ComputerView } from "../../core/computers/list-computers.ts";
import type { QueueLine } from "../../core/queue/list-queues.ts";
import { ChecksBadge } from "../checks/checks-badge.tsx";
import { ListRow } from "../kit/list.tsx";
import { withoutCommands } from "../kit/notice.tsx";
import { pathsIn } from "../paths.ts";
import { ConflictsBadge } from "../review/conflicts.tsx";
import { MergeBadge } from "../review/merge-badge.tsx";
import { OutdatedPrerequisitesBadge } from "../review/outdated-prerequisites-badge.tsx";
import { LiveBadge } from "../sessions/session-badge.tsx";
import { STATUS_ICONS } from "../tasks/task-marks.tsx";
import { EntryButtons } from "./entry-buttons.tsx";
import { groupFor } from "./queue-groups.ts";
import { EntryWords } from "./queue-words.tsx";

/** More than fits in the widest row. */
const NOTE_LENGTH = 240;

function Icon({ line }: { line: QueueLine }): ReactNode {
  const group = groupFor(line);
  const hasFailed = line.state === "failed_checks" || line.state === "failed_start";
  if (group === "needsYou") return <CircleAlert className={hasFailed ? "text-bad" : "text-warn"} />;
  if (group !== "waiting") return STATUS_ICONS[line.status];
  return <span className="min-w-4 text-center text-muted text-xs tabular-nums">{line.place}</span>;
}

export function QueueRow({ line, computer }: { line: QueueLine; computer: ComputerView }): ReactNode {
  const { id, key, title, status, session, state, reason, need, cause, problem } = line;
  const entry = { state, reason, need, cause };
  const told = hasResult(state) || state === "running" ? session?.note : undefined;
  const detail = excerpt(problem ? withoutCommands(problem) : (told ?? ""), NOTE_LENGTH);
  // The group's name and the badges say as much as these states' own words.
  const isPlain = state === "running" || state === "passed" || state === "unchecked" || state === "failed_checks";
  const words = (
    <>
      <EntryWords entry={entry} />
      {detail && `. ${detail}`}
    </>
  );
  const note = isPlain ? detail : words;
  const isQueueable = !isClosed(status) && status !== "in_review" && !(session && isActive(session.state));
  return (
    <ListRow
      href={pathsIn(line.workspaceId).task(key)}
      icon={<Icon line={line} />}
      code={key}
      title={title}
      note={line.isLeaving ? describeLeaving(computer.name) : note}
      buttons={!line.isLeaving && <EntryButtons {...{ entry, isQueueable, computer }} entryId={id} task={key} />}
    >
      {session && state === "running" && <LiveBadge session={session} />}
      {session && hasResult(state) && <ChecksBadge run={session.checks} />}
      {session && hasResult(state) && (
        <MergeBadge merge={session.checkedMerge} state={session.workState === "unmerged" ? null : session.workState} />
      )}
      <ConflictsBadge tasks={session?.conflictingTasks} />
      <OutdatedPrerequisitesBadge outdated={session?.outdated} />
      {session?.usage && isUsed(session.usage) && <span className="tabular-nums">{formatUsage(session.usage)}</span>}
    </ListRow>
  );
}
