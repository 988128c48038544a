"use client";
/** What a task waits for, which is edited here, and what waits for it. */
import { Plus, X } from "lucide-react";
import dynamic from "next/dynamic";
import { type ReactNode, useEffect, useState } from "react";
import { linkTasksAction } from "../../app/_actions/planning.ts";
import type { Prerequisite } from "../../core/tasks/get-task.ts";
import type { Dependents } from "../../core/tasks/get-waiting.ts";
import type { FoundTask } from "../../core/tasks/search-tasks.ts";
import { unwrap } from "../browser/result.ts";
import { useAttempt } from "../browser/use-attempt.ts";
import { IconButton } from "../kit/button.tsx";
import { Link } from "../kit/link.tsx";
import { ErrorNotice } from "../kit/notice.tsx";
import { Section } from "../kit/page.tsx";
import { keepEarlyKey, type Typed } from "../palette/overlay.ts";
import { pathsIn } from "../paths.ts";
import { STATUS_ICONS, STATUS_NAMES } from "./task-marks.tsx";

const DependencyChooser = dynamic(async () => (await import("./dependency-chooser.tsx")).DependencyChooser, {
  ssr: false,
});

interface DependenciesProps {
  workspaceId: string;
  project: string;
  task: string;
  waitsFor: readonly Prerequisite[];
  dependents: Dependents;
}

function LinkedTask({ task, href, children }: { task: FoundTask; href: string; children?: ReactNode }): ReactNode {
  return (
    <li className="flex min-h-11 items-center gap-2.5 md:min-h-8">
      <Link href={href} className="flex min-w-0 flex-1 items-center gap-2.5 py-1 hover:underline">
        <span role="img" aria-label={STATUS_NAMES[task.status]}>
          {STATUS_ICONS[task.status]}
        </span>
        <span className="shrink-0 text-muted tabular-nums">{task.key}</span>
        <span className="truncate">{task.title}</span>
      </Link>
      {children}
    </li>
  );
}

export function Dependencies({ workspaceId, project, task, waitsFor, dependents }: DependenciesProps): ReactNode {
  const paths = pathsIn(workspaceId);
  const [typed, setTyped] = useState<Typed | null>(null);
  useEffect(() => {
    if (!typed) return undefined;
    // It hears a key first, so that no shortcut takes one.
    const listener = (event: KeyboardEvent): void => {
      if (event.key !== "Tab" && keepEarlyKey(event, typed, setTyped)) event.stopPropagation();
    };
    window.addEventListener("keydown", listener, true);
    return () => window.removeEventListener("keydown", listener, true);
  }, [typed]);
  const { error, run } = useAttempt();
  const link = (on: string, waits: boolean): Promise<void> => unwrap(linkTasksAction(workspaceId, { task, on, waits }));
  return (
    <>
      <Section
        title="Waits for"
        aside={<IconButton label="Wait for a task" icon={<Plus />} onClick={() => setTyped({ query: "" })} />}
      >
        {waitsFor.length === 0 && <p className="text-muted">Nothing.</p>}
        <ul className="empty:hidden">
          {waitsFor.map((other) => (
            <LinkedTask key={other.key} task={other} href={paths.task(other.key)}>
              <span className={`shrink-0 text-xs ${other.met ? "text-muted" : "text-warn"}`}>
                {other.met ? "Met" : "Not met"}
              </span>
              <IconButton
                label={`Stop waiting for ${other.key}`}
                icon={<X />}
                onClick={() => run(() => link(other.key, false))}
              />
            </LinkedTask>
          ))}
        </ul>
        <ErrorNotice error={error} />
      </Section>
      {dependents.tasks.length > 0 && (
        <Section title="Blocks" hint={dependents.hasMore && `Only ${dependents.tasks.length} of them are shown.`}>
          <ul>
            {dependents.tasks.map((other) => (
              <LinkedTask key={other.key} task={other} href={paths.task(other.key)} />
            ))}
          </ul>
        </Section>
      )}
      {typed && (
        <DependencyChooser
          workspaceId={workspaceId}
          project={project}
          taken={[task, ...waitsFor.map(({ key }) => key)]}
          typed={typed}
          onTyped={setTyped}
          onChoose={(key) => link(key, true)}
          onClose={() => setTyped(null)}
        />
      )}
    </>
  );
}
