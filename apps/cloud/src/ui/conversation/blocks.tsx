"use client";
import { splitFiles } from "@handback/protocol/attachments/wording";
/** Each part of a conversation, as the page draws it. */
import type { WaitingMessage } from "@handback/protocol/link/message";
import { CheckCheck, CircleAlert, Info } from "lucide-react";
import { memo, type ReactNode } from "react";
import { Markdown } from "../kit/markdown.tsx";
import { TimeAgo } from "../kit/time-ago.tsx";
import { revealHidden } from "../tasks/reveal-hidden.ts";
import type { Block } from "./arrange.ts";
import { Fold, ShowAll } from "./folds.tsx";
import { describeSender, UserMessage } from "./user-message.tsx";
import { WorkGroup } from "./work-group.tsx";

const BREAKS = {
  interrupted: "Interrupted",
  compacted: "Compacted: it remembers a summary of the above",
  cleared: "Cleared: it remembers none of the above",
};

/** Each new event draws the list again, and parsing is most of the cost. */
const Prose = memo(function Prose({ text }: { text: string }): ReactNode {
  return <Markdown>{revealHidden(text)}</Markdown>;
});

export function Break({ children }: { children: ReactNode }): ReactNode {
  return (
    <p className="flex items-center gap-3 text-center text-muted text-xs before:flex-1 before:border-t after:flex-1 after:border-t">
      {children}
    </p>
  );
}

interface BlockViewProps {
  block: Block;
  /** The message that it came from, if it went through the computer's mailbox. */
  message: WaitingMessage | undefined;
  isWorking: boolean;
}

export function BlockView({ block, message, isWorking }: BlockViewProps): ReactNode {
  switch (block.type) {
    case "work":
      return <WorkGroup steps={block.steps} isWorking={isWorking} />;
    case "agent":
    case "thinking":
      return (
        <div className="space-y-2">
          <Prose text={block.text} />
          <ShowAll event={block} />
        </div>
      );
    case "user": {
      const { words, fileNames } = splitFiles(block.text);
      return (
        <UserMessage text={words} fileNames={fileNames}>
          <ShowAll event={block} />
          <p className="flex items-center gap-1 text-muted text-xs">
            {message && describeSender(message.from)}
            {message && <CheckCheck className="size-3.5" />}
            {message ? "Read " : <span className="sr-only">Sent </span>}
            {block.at && <TimeAgo at={new Date(block.at)} />}
          </p>
        </UserMessage>
      );
    }
    case "notice": {
      const text = revealHidden(block.text);
      return (
        <div className="-my-1">
          <Fold id={block.id} icon={<Info />} line={<span className="truncate">{text.split("\n", 1)}</span>}>
            <p className="whitespace-pre-wrap text-muted text-sm">{text}</p>
            <ShowAll event={block} />
          </Fold>
        </div>
      );
    }
    case "error":
      return (
        <div className="flex gap-2 rounded-lg border border-bad/25 bg-bad/5 px-3 py-2 text-sm">
          <CircleAlert role="img" aria-label="Error" className="mt-0.5 text-bad" />
          <div className="min-w-0 space-y-2">
            <p className="whitespace-pre-wrap">{revealHidden(block.text)}</p>
            <ShowAll event={block} />
          </div>
        </div>
      );
    default:
      return <Break>{BREAKS[block.type]}</Break>;
  }
}
