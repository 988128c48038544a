/** Gives back what was typed as an answer to a question that is no longer open. Pages load this on demand. */
import type { ReactNode } from "react";
import { Button } from "../kit/button.tsx";
import { CopyLine } from "../kit/copy-line.tsx";
import { Notice } from "../kit/notice.tsx";

export function UnsentAnswer({ text, onDismiss }: { text: string; onDismiss(): void }): ReactNode {
  return (
    <Notice tone="neutral" title="Your answer was not sent">
      <p>The question was answered elsewhere, or has closed. This is what you had typed.</p>
      <CopyLine text={text} label="answer" />
      <Button onClick={onDismiss}>Dismiss</Button>
    </Notice>
  );
}
