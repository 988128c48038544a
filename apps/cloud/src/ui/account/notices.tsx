/** What the person has yet to hear of, above whichever page is open. */
import { Info } from "lucide-react";
import type { ReactNode } from "react";
import { dismissNoticeAction } from "../../app/_actions/accounts.ts";
import type { NoticeView } from "../../core/accounts/notices.ts";
import { ActionButton } from "../kit/action-button.tsx";

export function Notices({ notices }: { notices: NoticeView[] }): ReactNode {
  return notices.map(({ id, text }) => (
    <div key={id} role="status" className="flex items-center gap-2.5 border-b bg-warn/5 py-2 pr-2 pl-4">
      <Info className="text-warn" />
      <p className="min-w-0 flex-1">{text}</p>
      <ActionButton label="Got it" variant="quiet" action={dismissNoticeAction.bind(null, { noticeId: id })} />
    </div>
  ));
}
