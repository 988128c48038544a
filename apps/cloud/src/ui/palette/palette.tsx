"use client";
/** Goes to any task, project or page, adds a task, and does what the page offers. */
import { ArrowRight, Keyboard, Plus } from "lucide-react";
import { usePathname, useRouter } from "next/navigation";
import { type ReactNode, useState } from "react";
import { createTaskAction } from "../../app/_actions/planning.ts";
import { unwrap } from "../browser/result.ts";
import { useStore } from "../browser/store.ts";
import { pathsIn } from "../paths.ts";
import { ProjectMark } from "../projects/project-mark.tsx";
import { Chooser, taskChoices } from "./chooser.tsx";
import { overlay, type PaletteItem, pageItems, type Typed } from "./overlay.ts";
import { type NamedProject, PLACES, projectAt } from "./places.ts";
import { useFoundTasks } from "./use-found-tasks.ts";

interface PaletteProps {
  workspaceId: string;
  projects: readonly NamedProject[];
  typed: Typed;
}

function close(): void {
  // An item may have opened the help in its place.
  if (overlay.get()?.type === "palette") overlay.set(null);
}

export function Palette({ workspaceId, projects, typed }: PaletteProps): ReactNode {
  const router = useRouter();
  const paths = pathsIn(workspaceId);
  const here = projectAt(usePathname(), projects);
  const title = typed.query.trim();
  const found = useFoundTasks(workspaceId, title);
  const [requestId] = useState(() => crypto.randomUUID());
  const terms = title.toLowerCase().split(/\s+/);
  const matching = (items: readonly PaletteItem[]): PaletteItem[] =>
    items.filter(({ label, hint }) => terms.every((term) => `${label} ${hint ?? ""}`.toLowerCase().includes(term)));
  const go = (label: string, path: string, icon: ReactNode, hint?: string): PaletteItem => ({
    label,
    icon,
    hint,
    run: () => router.push(path),
  });

  const actions = [
    ...(here && !title ? [here] : projects).map(({ key, name }) =>
      go(`New task in ${name}`, paths.newTask(key), <Plus />, key),
    ),
    go("Add a project", paths.newProject, <Plus />),
    { label: "Keyboard shortcuts", icon: <Keyboard />, hint: "?", run: () => overlay.set({ type: "help" }) },
  ];
  const places = [
    ...projects.map(({ key, name }) => go(name, paths.project(key), <ProjectMark projectKey={key} />, key)),
    ...PLACES.map(({ name, path, keys }) => go(name, paths[path], <ArrowRight />, keys)),
  ];
  const adding = (here ? [here] : projects).map(({ key, name }) => ({
    label: `Add “${title}” to ${name}`,
    icon: <Plus />,
    hint: key,
    async run(): Promise<void> {
      router.push(paths.task(await unwrap(createTaskAction(workspaceId, { project: key, title }, requestId))));
    },
  }));
  const tasks = taskChoices(found.tasks, (key) => router.push(paths.task(key)));
  const groups = [
    { heading: "Go to", choices: matching(places) },
    { heading: "This page", choices: matching(Object.values(useStore(pageItems)).flat()) },
    { heading: "Actions", choices: matching(actions) },
    { heading: title ? "Tasks" : "Newest tasks", choices: tasks, isStale: found.isLoading },
    { heading: "New task", choices: title && !found.isLoading ? adding : [], isDeliberate: true },
  ];
  return (
    <Chooser
      label="Search and commands"
      placeholder="Search tasks, or type a command…"
      typed={typed}
      onTyped={(next) => overlay.set({ type: "palette", ...next })}
      groups={groups}
      isLoading={found.isLoading}
      error={found.error}
      onClose={close}
    />
  );
}
