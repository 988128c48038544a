"use client";
/** A task's labels among its properties. Each leads to the tasks that share it. */
import { Pencil } from "lucide-react";
import type { ReactNode } from "react";
import { useRemembered } from "../browser/use-remembered.ts";
import { IconButton } from "../kit/button.tsx";
import { Link } from "../kit/link.tsx";
import { Fact } from "../kit/list.tsx";
import { withQuery } from "../kit/query.ts";
import { pathsIn } from "../paths.ts";
import { TextEditor } from "./editable-text.tsx";
import { LabelChip } from "./label-chip.tsx";

interface LabelsFieldProps {
  workspaceId: string;
  project: string;
  task: string;
  labels: string[];
}

export function LabelsField({ workspaceId, project, task, labels }: LabelsFieldProps): ReactNode {
  const [{ isOpen }, setEditing] = useRemembered("sessionStorage", `editing:${workspaceId}:${task}:labels`, {
    isOpen: false,
  });
  return (
    <Fact name="Labels">
      {isOpen ? (
        <TextEditor
          {...{ workspaceId, task }}
          field="labels"
          saved={labels}
          onClose={() => setEditing({ isOpen: false })}
        />
      ) : (
        <div className="flex flex-wrap items-center gap-1">
          {labels.map((label) => (
            <Link key={label} href={withQuery(pathsIn(workspaceId).project(project), { label })} className="py-0.5">
              <LabelChip label={label} />
            </Link>
          ))}
          {labels.length === 0 && <span className="text-muted">None</span>}
          <span className="-my-2 ml-auto">
            <IconButton label="Change labels" icon={<Pencil />} onClick={() => setEditing({ isOpen: true })} />
          </span>
        </div>
      )}
    </Fact>
  );
}
