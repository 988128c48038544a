"use client";
/** Typing with one thumb: the keys that a phone lacks, and a box whose lines go as one message. */
import { ArrowDown, ArrowLeft, ArrowRight, ArrowUp, CornerDownLeft, SendHorizontal } from "lucide-react";
import { type ReactNode, useState } from "react";
import { useDraft } from "../browser/use-draft.ts";
import { Button } from "../kit/button.tsx";
import { CONTROL, VERBATIM } from "../kit/fields.tsx";
import { LeftDrafts } from "../kit/left-drafts.tsx";
import type { TerminalInput } from "./terminal-input.ts";

type Key = { name: string; icon?: ReactNode } & ({ text: string } | { arrow: string });

/** Ctrl-C and Enter are as far apart as they can be. */
const KEYS: Key[] = [
  { name: "Ctrl-C", text: "\x03" },
  { name: "Esc", text: "\x1b" },
  { name: "Tab", text: "\t" },
  { name: "Left", icon: <ArrowLeft />, arrow: "D" },
  { name: "Up", icon: <ArrowUp />, arrow: "A" },
  { name: "Down", icon: <ArrowDown />, arrow: "B" },
  { name: "Right", icon: <ArrowRight />, arrow: "C" },
  { name: "Enter", icon: <CornerDownLeft />, text: "\r" },
];

interface MessageBoxProps {
  sessionId: string;
  /** Undefined while the terminal is not connected. */
  input: TerminalInput | undefined;
  /** The computer would refuse a message. */
  isAtPrompt: boolean;
}

export function MessageBox({ sessionId, input, isAtPrompt }: MessageBoxProps): ReactNode {
  const draft = useDraft(`message:${sessionId}`, { text: "" });
  const { value, onChange, left } = draft.bind("text");
  const [isSending, setSending] = useState(false);

  async function send(): Promise<void> {
    setSending(true);
    if (await input?.submit(value)) draft.reset();
    setSending(false);
  }

  return (
    <div className="space-y-2 md:pointer-fine:hidden">
      <div className="grid grid-cols-[1.25fr_repeat(7,1fr)] gap-1">
        {KEYS.map((key) => (
          <Button
            key={key.name}
            aria-label={key.name}
            icon={key.icon}
            disabled={!input}
            className="h-11! touch-manipulation px-0! text-xs"
            // The focus stays in the box, so that the keyboard stays up.
            onMouseDown={(event) => event.preventDefault()}
            onClick={() => input?.press("text" in key ? key.text : input.screen.arrow(key.arrow))}
          >
            {!key.icon && key.name}
          </Button>
        ))}
      </div>
      <LeftDrafts left={left} />
      <div className="flex items-end gap-2">
        <textarea
          aria-label="Message"
          placeholder="Message"
          rows={1}
          {...VERBATIM}
          readOnly={isSending}
          value={value}
          onChange={(event) => onChange(event.target.value)}
          onFocus={() => input?.onTypingIntent("click")}
          className={`${CONTROL} field-sizing-content max-h-32 min-h-11 min-w-0 resize-none py-2.25`}
        />
        <Button
          variant="primary"
          aria-label="Send"
          icon={<SendHorizontal />}
          busy={isSending}
          disabled={!input || isAtPrompt || !value.trim()}
          className="size-11!"
          onMouseDown={(event) => event.preventDefault()}
          onClick={send}
        />
      </div>
      {isAtPrompt && (
        <p className="text-muted text-xs">
          It is asking you something. Answer with the keys before you send a message.
        </p>
      )}
    </div>
  );
}
