/** Offers what closed tabs left in a form. */

import type { ReactNode } from "react";
import { showDraftText } from "../attachments/as-text.ts";
import type { LeftDraft } from "../browser/use-draft.ts";
import { Button } from "./button.tsx";
import { Notice } from "./notice.tsx";

/** An id in a draft means nothing to its reader. `isId` would bring zod into every page with a form. */
const ID = /^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/;

export function LeftDrafts({
  left = [],
  onRestore,
}: {
  left?: LeftDraft[] | undefined;
  onRestore?(): void;
}): ReactNode {
  return left.map(({ id, texts, restore, discard }) => (
    <Notice key={id} tone="neutral" title="You left an unsaved draft here">
      <p className="line-clamp-4 whitespace-pre-wrap text-muted">
        {texts
          .filter((text) => !ID.test(text))
          .map(showDraftText)
          .join("\n")}
      </p>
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
