"use client";
/** The terminal's last line: whether it takes this browser's keys, and how to make it. */
import { Keyboard } from "lucide-react";
import type { ReactNode } from "react";
import { useStore } from "../browser/store.ts";
import { Spinner } from "../kit/spinner.tsx";
import type { TerminalInput } from "./terminal-input.ts";

export function TypingLine({ input }: { input: TerminalInput }): ReactNode {
  const { state, problem } = useStore(input.status);

  function begin(): void {
    input.screen.focus();
    input.onTypingIntent("key");
  }

  return (
    <>
      <p role="status" className="flex min-w-0 flex-1 items-center gap-2 py-2">
        {state === "opening" ? <Spinner /> : <Keyboard className={state === "on" ? undefined : "opacity-60"} />}
        {problem ?? { off: "Watching", opening: "Opening for typing…", on: "Typing is on" }[state]}
      </p>
      {state === "off" && (
        <button
          type="button"
          onClick={begin}
          className="-mr-3 -outline-offset-2 self-stretch px-3 font-medium underline-offset-2 hover:underline"
        >
          Type here
        </button>
      )}
      {state === "on" && (
        <span className="opacity-70 pointer-coarse:hidden max-md:hidden">Ctrl-] leaves the terminal</span>
      )}
    </>
  );
}
