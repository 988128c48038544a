/** Offers what closed tabs left in a form. */
import type { ReactNode } from "react";
import { isId } from "../../core/ids.ts";
import type { LeftDraft } from "../browser/use-draft.ts";
import { Button } from "./button.tsx";
import { Notice } from "./notice.tsx";

export function LeftDrafts({
  left = [],
  onRestore,
}: {
  left?: LeftDraft[] | undefined;
  onRestore?(): void;
}): ReactNode {
  return left.map(({ id, texts, restore, discard }) => (
    <Notice key={id} tone="neutral" title="You left an unsaved draft here">
      <p className="line-clamp-4 whitespace-pre-wrap text-muted">{texts.filter((text) => !isId(text)).join("\n")}</p>
      <div className="flex flex-wrap gap-2">
        <Button
          onClick={() => {
            restore();
            onRestore?.();
          }}
        >
          Restore draft
        </Button>
        <Button variant="quiet" onClick={discard}>
          Delete draft
        </Button>
      </div>
    </Notice>
  ));
}
