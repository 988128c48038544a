"use client";
/** What an agent did between two things that it said: one line for each tool call, and one line for a long run of them. */
import type { Edit, ToolKind, ToolStep } from "@handback/protocol/conversation/events";
import { clsx } from "clsx";
import {
  Bot,
  Brain,
  FileText,
  Globe,
  ListChecks,
  ListTree,
  type LucideIcon,
  MessageCircleQuestion,
  Pencil,
  Plug,
  Search,
  SquareTerminal,
  Wrench,
} from "lucide-react";
import dynamic from "next/dynamic";
import { type ReactNode, use } from "react";
import { Markdown } from "../kit/markdown.tsx";
import { Spinner } from "../kit/spinner.tsx";
import { revealHidden } from "../tasks/reveal-hidden.ts";
import { countLines, describeWork, type Work } from "./arrange.ts";
import { Fold, FoldLine, FoldsContext, ShowAll } from "./folds.tsx";

const EditDiff = dynamic(async () => (await import("./edit-diff.tsx")).EditDiff, { loading: () => <Spinner /> });

/** A group of more steps is folded. While the agent works, this many of its latest stay in view. */
const UNFOLDED_STEPS = 3;

/** Where there is no verb, the line names the tool. */
const KINDS: Record<ToolKind, { Icon: LucideIcon; verb?: string }> = {
  command: { Icon: SquareTerminal, verb: "Run" },
  read: { Icon: FileText, verb: "Read" },
  edit: { Icon: Pencil, verb: "Edit" },
  search: { Icon: Search, verb: "Search" },
  web: { Icon: Globe, verb: "Web" },
  agent: { Icon: Bot, verb: "Agent" },
  plan: { Icon: ListChecks, verb: "Plan" },
  question: { Icon: MessageCircleQuestion, verb: "Ask" },
  mcp: { Icon: Plug },
  other: { Icon: Wrench },
};

function LineCounts({ edits }: { edits: readonly Edit[] }): ReactNode {
  const { added, removed } = countLines(edits);
  return (
    added + removed > 0 && (
      <span className="shrink-0 text-xs tabular-nums">
        +{added} −{removed}
      </span>
    )
  );
}

function Verbatim({ label, text, className }: { label: string; text: string; className?: string }): ReactNode {
  return (
    // biome-ignore lint/a11y/useSemanticElements: a fieldset is for a form's controls
    <pre
      role="group"
      aria-label={label}
      dir="ltr"
      // biome-ignore lint/a11y/noNoninteractiveTabindex: the arrow keys scroll a long one
      tabIndex={0}
      className={clsx(
        "max-h-72 overflow-y-auto whitespace-pre-wrap rounded-md border px-2.5 py-1.5 text-xs/5",
        className,
      )}
    >
      {revealHidden(text)}
    </pre>
  );
}

function ToolDetails({ step }: { step: ToolStep }): ReactNode {
  const { text, result } = step;
  if (result && !result.isError && result.edits.length > 0) {
    return (
      <>
        {step.kind !== "edit" && <Verbatim label="Input" text={text} />}
        {result.edits.map((edit, index) => (
          <EditDiff key={index} edit={edit} />
        ))}
        <ShowAll event={result} />
      </>
    );
  }
  return (
    <>
      {text && <Verbatim label="Input" text={text} />}
      <ShowAll event={step} />
      {result?.text.trim() ? (
        <Verbatim
          label="Result"
          text={result.text}
          className={result.isError ? "border-bad/25 bg-bad/5" : "bg-subtle"}
        />
      ) : (
        <p className="text-muted text-xs">{result ? "It gave no output." : "It has given no result."}</p>
      )}
      <ShowAll event={result} />
    </>
  );
}

function WorkLine({ step, isWorking }: { step: Work; isWorking: boolean }): ReactNode {
  if (step.type === "thinking") {
    return (
      <Fold id={step.id} icon={<Brain />} line={<span>Thinking</span>}>
        <div className="text-muted">
          <Markdown>{revealHidden(step.text)}</Markdown>
        </div>
        <ShowAll event={step} />
      </Fold>
    );
  }
  const { id, kind, name, summary, result } = step;
  const { Icon, verb = revealHidden(name) } = KINDS[kind] ?? KINDS.other;
  const line = (
    <>
      <span className="max-w-[60%] shrink-0 truncate font-medium">{verb}</span>{" "}
      {summary && <span className="truncate font-mono text-xs">{revealHidden(summary)}</span>}{" "}
      {result?.isError ? (
        <span className="shrink-0 text-bad text-xs">Failed</span>
      ) : (
        result && !result.isCut && <LineCounts edits={result.edits} />
      )}
    </>
  );
  return (
    <Fold id={id} icon={isWorking && !result ? <Spinner /> : <Icon />} line={line}>
      <ToolDetails step={step} />
    </Fold>
  );
}

/** `isWorking` says that it is the last group, and that the agent is still adding to it. */
export function WorkGroup({ steps, isWorking }: { steps: readonly Work[]; isWorking: boolean }): ReactNode {
  const { opened, setOpen } = use(FoldsContext);
  const lineOf = (step: Work): ReactNode => <WorkLine key={step.id} step={step} isWorking={isWorking} />;
  const isLong = steps.length > UNFOLDED_STEPS;
  // A group grows at both ends, so each of its steps remembers that it was open.
  const marks = steps.map(({ id }) => `group ${id}`);
  const isOpen = marks.some((mark) => opened.has(mark));
  const firstShown = !isLong || isOpen ? 0 : steps.length - (isWorking ? UNFOLDED_STEPS : 0);
  const shown = steps.filter(({ id }, index) => index >= firstShown || opened.has(id));
  const failed = steps.filter((step) => step.type === "tool_call" && step.result?.isError).length;
  const toggle = (): void => setOpen(isOpen ? [...marks, ...steps.map(({ id }) => id)] : marks, !isOpen);
  return (
    <div className="-my-1">
      {isLong && (
        <FoldLine icon={<ListTree />} isOpen={isOpen} onToggle={toggle}>
          <span className="truncate">{describeWork(steps)}</span>{" "}
          {failed > 0 && <span className="shrink-0 text-bad text-xs">{failed} failed</span>}
        </FoldLine>
      )}
      <div className={clsx(isLong && "ml-1.5 border-l pl-3.5")}>{shown.map(lineOf)}</div>
    </div>
  );
}
