"use client";
/** Finds a task of the same project to wait for. */
import type { ReactNode } from "react";
import { Chooser, taskChoices } from "../palette/chooser.tsx";
import type { Typed } from "../palette/overlay.ts";
import { useFoundTasks } from "../palette/use-found-tasks.ts";

interface DependencyChooserProps {
  workspaceId: string;
  project: string;
  /** Keys that are not offered. */
  taken: readonly string[];
  typed: Typed;
  onTyped(typed: Typed): void;
  onChoose(key: string): Promise<unknown>;
  onClose(): void;
}

export function DependencyChooser({
  workspaceId,
  project,
  taken,
  typed,
  onTyped,
  onChoose,
  onClose,
}: DependencyChooserProps): ReactNode {
  const { tasks, isLoading, error } = useFoundTasks(workspaceId, typed.query.trim(), project);
  const offered = tasks.filter(({ key }) => !taken.includes(key));
  return (
    <Chooser
      label="Wait for a task"
      placeholder="Which task comes first?"
      typed={typed}
      onTyped={onTyped}
      groups={[{ heading: "Tasks", choices: taskChoices(offered, onChoose), isStale: isLoading }]}
      isLoading={isLoading}
      error={error}
      onClose={onClose}
    />
  );
}
