"use client";
/** Finds a task of the same project to wait for. */
import { type ReactNode, useState } from "react";
import { Chooser, taskChoices } from "../palette/chooser.tsx";
import type { Typed } from "../palette/overlay.ts";
import { useFoundTasks } from "../palette/use-found-tasks.ts";

interface DependencyChooserProps {
  workspaceId: string;
  project: string;
  /** Keys that are not offered. */
  taken: readonly string[];
  onChoose(key: string): Promise<unknown>;
  onClose(): void;
}

export function DependencyChooser({
  workspaceId,
  project,
  taken,
  onChoose,
  onClose,
}: DependencyChooserProps): ReactNode {
  const [typed, setTyped] = useState<Typed>({ query: "" });
  const { tasks, isLoading, error } = useFoundTasks(workspaceId, typed.query.trim(), project);
  const offered = tasks.filter(({ key }) => !taken.includes(key));
  return (
    <Chooser
      label="Wait for a task"
      placeholder="Which task comes first?"
      typed={typed}
      onTyped={setTyped}
      groups={[{ heading: "Tasks", choices: taskChoices(offered, onChoose), isStale: isLoading }]}
      isLoading={isLoading}
      error={error}
      onClose={onClose}
    />
  );
}
