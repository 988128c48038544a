"use client";
import { User, UserX } from "lucide-react";
import { type ReactNode, useOptimistic, useState } from "react";
import { updateTaskAction } from "../../app/_actions/planning.ts";
import type { Member } from "../../core/workspaces/list-members.ts";
import { unwrap } from "../browser/result.ts";
import { useAttempt } from "../browser/use-attempt.ts";
import { useHydrated } from "../browser/use-hydrated.ts";
import { Fact } from "../kit/list.tsx";
import { ErrorNotice } from "../kit/notice.tsx";
import { type MenuOption, OptionMenu } from "../tasks/option-menu.tsx";
import { revealHidden } from "../tasks/reveal-hidden.ts";
/** Who looks after a task, among its properties. A choice is saved at once. */
import { memberLabel } from "./member-label.ts";

interface AssigneeFieldProps {
  task: { workspaceId: string; key: string; assigneeId: string | null; assigneeEmail: string | null };
  members: readonly Member[];
}

export function AssigneeField({ task, members }: AssigneeFieldProps): ReactNode {
  const [shownId, showAtOnce] = useOptimistic(task.assigneeId ?? task.assigneeEmail);
  const [anchor, setAnchor] = useState<HTMLElement | null>(null);
  const { error, run } = useAttempt();

  function option(assignee: string | null, label: string): MenuOption {
    const Icon = assignee ? User : UserX;
    const assign = (): Promise<unknown> => {
      showAtOnce(assignee);
      return unwrap(updateTaskAction(task.workspaceId, { task: task.key, assignee }));
    };
    return { label, icon: <Icon className="text-muted" />, isChosen: assignee === shownId, run: () => run(assign) };
  }

  function close(): void {
    setAnchor(null);
    anchor?.focus();
  }

  const people = members.map((member) => option(member.userId, memberLabel(member, members)));
  const awaited = shownId && shownId === task.assigneeEmail ? `${revealHidden(shownId)} (not a member yet)` : undefined;
  const shown = awaited ?? people.find(({ isChosen }) => isChosen)?.label;
  return (
    <Fact name="Assignee">
      <button
        type="button"
        disabled={!useHydrated()}
        aria-haspopup="menu"
        aria-label={`Assignee: ${shown ?? "Nobody"}`}
        onClick={(event) => setAnchor(event.currentTarget)}
        className="-mx-2 -my-1.25 block w-full break-words rounded-md px-2 py-1.25 text-left hover:bg-hover"
      >
        {shown ?? <span className="text-muted">Nobody</span>}
      </button>
      {anchor && (
        <OptionMenu label="Assignee" anchor={anchor} groups={[people, [option(null, "Nobody")]]} onClose={close} />
      )}
      <ErrorNotice error={error} />
    </Fact>
  );
}
