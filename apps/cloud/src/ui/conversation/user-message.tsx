/** What was sent to an agent, on the right as in any chat. */
import type { MessageSender } from "@handback/protocol/link/message";
import { clsx } from "clsx";
import { Paperclip } from "lucide-react";
import type { ReactNode } from "react";
import { revealHidden } from "../tasks/reveal-hidden.ts";

/** Empty for the user's own. */
export function describeSender({ kind, name }: MessageSender): string {
  if (kind === "person") return "";
  return kind === "handback" ? "From Handback. " : `From ${revealHidden(name ?? "another agent")}. `;
}

interface UserMessageProps {
  text: string;
  fileNames: readonly string[];
  /** The agent does not have it. */
  isUnread?: boolean;
  /** Goes under it. */
  children?: ReactNode;
}

export function UserMessage({ text, fileNames, isUnread, children }: UserMessageProps): ReactNode {
  return (
    <div className="flex flex-col items-end gap-1 pl-8">
      <div
        className={clsx(
          "max-w-full space-y-1 rounded-2xl rounded-br-sm border px-3 py-1.5 text-base",
          isUnread ? "border-edge border-dashed" : "border-transparent bg-hover",
        )}
      >
        {text && <p className={clsx("whitespace-pre-wrap", isUnread && "line-clamp-4")}>{revealHidden(text)}</p>}
        {fileNames.map((name, index) => (
          <p key={index} className="flex items-center gap-1.5 text-muted text-sm">
            <Paperclip role="img" aria-label="Attached" className="size-3.5" />
            <span className="truncate">{revealHidden(name)}</span>
          </p>
        ))}
      </div>
      {children}
    </div>
  );
}
