/** Says what happened and what to do about it. */
import { clsx } from "clsx";
import { CircleAlert, CircleCheck, Info, TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import { TONE_TEXT } from "./badge.tsx";
import { CopyLine } from "./copy-line.tsx";

const LOOKS = {
  neutral: { Icon: Info, box: "bg-subtle" },
  good: { Icon: CircleCheck, box: "border-good/25 bg-good/5" },
  warn: { Icon: TriangleAlert, box: "border-warn/25 bg-warn/5" },
  bad: { Icon: CircleAlert, box: "border-bad/25 bg-bad/5" },
};

interface NoticeProps {
  tone: keyof typeof LOOKS;
  title?: string;
  children?: ReactNode;
}

export function Notice({ tone, title, children }: NoticeProps): ReactNode {
  const { Icon, box } = LOOKS[tone];
  return (
    <div
      role={tone === "bad" ? "alert" : "status"}
      className={clsx("flex gap-2.5 rounded-lg border p-3 text-left", box)}
    >
      <Icon className={clsx("mt-0.75 md:mt-0.5", TONE_TEXT[tone])} />
      <div className="min-w-0 flex-1 space-y-2 whitespace-pre-line">
        {title && <p className="font-medium not-last:mb-0.5">{title}</p>}
        {children}
      </div>
    </div>
  );
}

export function bringIntoView(element: HTMLElement | null): void {
  element?.scrollIntoView({ block: "nearest" });
}

/** For client components: a form may be sent from a field far above its error. */
export function ErrorNotice({ error }: { error: string | null }): ReactNode {
  return (
    error && (
      <div ref={bringIntoView} className="scroll-my-32">
        <Notice tone="bad">{error}</Notice>
      </div>
    )
  );
}

/** A computer's account of a problem. It puts a command on a line of its own, after a line that ends in a colon. */
export function Explanation({ text }: { text: string }): ReactNode {
  const lines = text.split("\n").filter(Boolean);
  return lines.map((line, index) =>
    lines[index - 1]?.endsWith(":") ? <CopyLine key={index} text={line} /> : <p key={index}>{line}</p>,
  );
}

/** What happened, without the commands that mend it. */
export function withoutCommands(text: string): string {
  const first = text.indexOf(":\n");
  return first < 0 ? text : text.slice(0, text.lastIndexOf(".", first) + 1);
}
