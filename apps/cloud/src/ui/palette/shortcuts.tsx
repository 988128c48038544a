"use client";
/** The shortcuts that work on every page. The palette and the help are loaded when first asked for. */
import dynamic from "next/dynamic";
import { useRouter } from "next/navigation";
import { type ReactNode, useEffect, useEffectEvent } from "react";
import { useStore } from "../browser/store.ts";
import { pathsIn } from "../paths.ts";
import { answerKey } from "./keys.ts";
import { keepEarlyKey, openPalette, overlay, type Typed } from "./overlay.ts";
import { type NamedProject, PLACES, projectAt } from "./places.ts";
import { stepRow } from "./rows.ts";

const Palette = dynamic(async () => (await import("./palette.tsx")).Palette, { ssr: false });
const Help = dynamic(async () => (await import("./help.tsx")).Help, { ssr: false });

export function Shortcuts({ workspaceId, projects }: { workspaceId: string; projects: NamedProject[] }): ReactNode {
  const router = useRouter();
  const shown = useStore(overlay);
  const paths = pathsIn(workspaceId);

  function newTask(): void {
    const project = projectAt(location.pathname, projects);
    if (project) router.push(paths.newTask(project.key));
    else if (projects.length === 0) router.push(paths.newProject);
    else openPalette("New task in ");
  }

  const onKeyDown = useEffectEvent((event: KeyboardEvent) => {
    const asked = overlay.get();
    const onTyped = (typed: Typed | null): void => overlay.set(typed && { type: "palette", ...typed });
    if (asked?.type === "palette" && keepEarlyKey(event, asked, onTyped)) return;
    answerKey(event, {
      ...Object.fromEntries(PLACES.map(({ keys, path }) => [keys, () => router.push(paths[path])])),
      "Mod+k": () => openPalette(),
      "/": () => openPalette(),
      "?": () => overlay.set({ type: "help" }),
      c: newTask,
      j: () => stepRow(1),
      k: () => stepRow(-1),
    });
  });
  useEffect(() => {
    const listener = (event: KeyboardEvent): void => onKeyDown(event);
    window.addEventListener("keydown", listener);
    return () => window.removeEventListener("keydown", listener);
  }, []);

  if (shown?.type === "palette") return <Palette workspaceId={workspaceId} projects={projects} typed={shown} />;
  return shown && <Help />;
}
