"use client";
/** The keys that a phone lacks. */
import { ArrowDown, ArrowLeft, ArrowRight, ArrowUp, CornerDownLeft } from "lucide-react";
import type { ReactNode } from "react";
import { Button } from "../kit/button.tsx";
import type { TerminalInput } from "./terminal-input.ts";

type Key = { name: string; icon?: ReactNode } & ({ text: string } | { arrow: string });

/** Ctrl-C and Enter are as far apart as they can be. */
const KEYS: Key[] = [
  { name: "Ctrl-C", text: "\x03" },
  { name: "Esc", text: "\x1b" },
  { name: "Tab", text: "\t" },
  { name: "Shift-Tab", text: "\x1b[Z" },
  { name: "PgUp", text: "\x1b[5~" },
  { name: "PgDn", text: "\x1b[6~" },
  { name: "Left", icon: <ArrowLeft />, arrow: "D" },
  { name: "Up", icon: <ArrowUp />, arrow: "A" },
  { name: "Down", icon: <ArrowDown />, arrow: "B" },
  { name: "Right", icon: <ArrowRight />, arrow: "C" },
  { name: "Enter", icon: <CornerDownLeft />, text: "\r" },
];

/** `input` is undefined while the terminal is not connected. */
export function KeyRow({ input }: { input: TerminalInput | undefined }): ReactNode {
  return (
    <div className="grid grid-cols-[1fr_1fr_1fr_1.3fr_1fr_1fr] gap-1">
      {KEYS.map((key) => (
        <Button
          key={key.name}
          aria-label={key.name}
          icon={key.icon}
          disabled={!input}
          className="h-10! touch-manipulation px-0! text-xs last:col-span-2"
          // The focus stays in the message box, so that the keyboard stays up.
          onMouseDown={(event) => event.preventDefault()}
          onClick={() => input?.press("text" in key ? key.text : input.screen.arrow(key.arrow))}
        >
          {!key.icon && key.name}
        </Button>
      ))}
    </div>
  );
}
