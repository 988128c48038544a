"use client";
/** A first task that suits any repository and risks nothing. */
import { type ReactNode, useState } from "react";
import { createTaskAction } from "../../app/_actions/planning.ts";
import { unwrap } from "../browser/result.ts";
import { WorkButton } from "../kit/action-button.tsx";
import { Link } from "../kit/link.tsx";
import { pathsIn } from "../paths.ts";

const EXAMPLE = {
  title: "Explain in the README how to run this project",
  description:
    "Find out how this project is installed, run and tested, and say so briefly in its README. Change no other file.",
  done_when: ["The README says how to install, run and test it", "Each command in it was checked against the project"],
};

export function ExampleTask({ workspaceId, project }: { workspaceId: string; project: string }): ReactNode {
  const [requestId] = useState(() => crypto.randomUUID());
  return (
    <>
      <p className="rounded-md border bg-subtle px-3 py-2">{EXAMPLE.title}</p>
      <div className="flex flex-wrap items-center gap-3">
        <WorkButton
          label="Use this example"
          variant="primary"
          work={() => unwrap(createTaskAction(workspaceId, { ...EXAMPLE, project }, requestId))}
        />
        <Link href={pathsIn(workspaceId).newTask(project)} className="link py-2">
          Write your own
        </Link>
      </div>
    </>
  );
}
