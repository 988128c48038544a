/** Says that a task lacks its prerequisites' new work, or that others lack this task's, and offers to bring it in. */
import { isActive } from "@handback/protocol/sessions/vocabulary";
import type { ReactNode } from "react";
import type { ComputerView } from "../../core/computers/list-computers.ts";
import { identityOf } from "../../core/projects/find-project.ts";
import type { SessionView } from "../../core/sessions/view-session.ts";
import type { TaskDetail } from "../../core/tasks/get-task-detail.ts";
import { OrderButton } from "../computers/order-button.tsx";
import { Notice } from "../kit/notice.tsx";

interface OutdatedNoticesProps {
  detail: Pick<TaskDetail, "task" | "outdatedDependents">;
  session: SessionView;
  /** Undefined unless it is the reader's own. */
  computer: ComputerView | undefined;
  isOpen: boolean;
}

const listed = (keys: string[]): string => new Intl.ListFormat("en").format(keys);

export function OutdatedNotices({ detail, session, computer, isOpen }: OutdatedNoticesProps): ReactNode {
  const { task, outdatedDependents: dependents } = detail;
  const outdated = isOpen ? session.outdated : [];
  const changed = outdated.filter(({ state }) => state === "changed");
  const keysOf = (some: typeof outdated): string => listed(some.map((prerequisite) => prerequisite.task));
  const offer = computer && (
    <>
      <p>Bringing it in merges it into each branch that was built on it, and runs the checks there again.</p>
      {computer.online ? (
        <OrderButton
          computer={computer}
          action={{ type: "update_from_prerequisites", project: identityOf(task.project), sessionId: session.id }}
          label="Bring the new work in"
          purpose="bring the new work in"
        />
      ) : (
        <p>That needs {computer.name}, which is offline.</p>
      )}
    </>
  );
  if (changed.length > 0) {
    return (
      <Notice tone="warn" title={`This lacks the new work of ${keysOf(changed)}`}>
        {!isActive(session.state) || session.activity === "idle" ? (
          offer
        ) : (
          <p>It can be brought in once the agent has stopped.</p>
        )}
      </Notice>
    );
  }
  if (outdated.length > 0) {
    return (
      <Notice tone="neutral" title={`This was built on ${keysOf(outdated)}, where work is going on`}>
        <p>Whatever changes there can be brought in afterwards.</p>
      </Notice>
    );
  }
  if (dependents.length === 0) return null;
  return (
    <Notice
      tone="warn"
      title={`${listed(dependents)} ${dependents.length === 1 ? "lacks" : "lack"} this task's new work`}
    >
      {offer}
    </Notice>
  );
}
