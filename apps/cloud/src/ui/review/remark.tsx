/** What stands in a diff in place of lines. */
import type { ReactNode } from "react";
import { Button } from "../kit/button.tsx";

export function Remark({ children }: { children: ReactNode }): ReactNode {
  return <div className="flex flex-wrap items-center gap-x-3 gap-y-2 px-3 py-2.5 text-muted">{children}</div>;
}

export function Unanswered({ problem, onRetry }: { problem: string; onRetry(): void }): ReactNode {
  return (
    <Remark>
      {problem}
      <Button onClick={onRetry}>Try again</Button>
    </Remark>
  );
}
