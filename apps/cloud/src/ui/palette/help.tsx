"use client";
/** The list of shortcuts. */
import type { ReactNode } from "react";
import { Dialog } from "../kit/dialog.tsx";
import { overlay } from "./overlay.ts";
import { PLACES } from "./places.ts";

const SHORTCUTS: Record<string, [keys: string, does: string][]> = {
  Anywhere: [
    ["Ctrl/⌘ K", "Search and commands"],
    ["/", "Search, or filter a project"],
    ["c", "New task"],
    ["j k", "Next or previous row"],
    ["Enter", "Open the row"],
    ["?", "These shortcuts"],
  ],
  "A task": [
    ["s", "Status"],
    ["p", "Priority"],
    ["a", "Agent"],
    ["e", "Rename"],
    ["m", "Its row's menu"],
    ["Shift ↑ ↓", "Move up or down"],
    ["Shift ← →", "Previous or next status"],
  ],
  "Several tasks": [
    ["x", "Select"],
    ["Shift j k", "Select the next or previous too"],
    ["q", "Queue"],
    ["Esc", "Stop selecting"],
  ],
  "Go to": PLACES.map(({ keys, name }) => [keys, name]),
  "A project": [
    ["g l", "List"],
    ["g b", "Board"],
    ["g d", "Dependencies"],
    ["h l", "Previous or next group"],
  ],
};

export function Help(): ReactNode {
  return (
    <Dialog open onClose={() => overlay.set(null)} title="Keyboard shortcuts" closeLabel="Close" action={null}>
      <div className="grid gap-x-8 gap-y-5 md:grid-cols-2">
        {Object.entries(SHORTCUTS).map(([heading, shortcuts]) => (
          <section key={heading}>
            <h3 className="mb-1 font-medium text-muted text-xs">{heading}</h3>
            <dl>
              {shortcuts.map(([keys, does]) => (
                <div key={keys} className="flex h-7 items-center justify-between gap-3">
                  <dt>{does}</dt>
                  <dd className="flex gap-1">
                    {keys.split(" ").map((key) => (
                      <kbd
                        key={key}
                        className="min-w-5 rounded border bg-subtle px-1 text-center font-sans text-xs/4.5"
                      >
                        {key}
                      </kbd>
                    ))}
                  </dd>
                </div>
              ))}
            </dl>
          </section>
        ))}
      </div>
    </Dialog>
  );
}
