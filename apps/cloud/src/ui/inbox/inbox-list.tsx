/** What needs the user, most pressing first. */

import { STATUS_NAMES } from "@handback/protocol/tasks/vocabulary";
import type { ReactNode } from "react";
import type { InboxItem, InboxKind } from "../../core/inbox/items.ts";
import { Disclosure } from "../kit/disclosure.tsx";
import { ListGroup } from "../kit/list.tsx";
import { UnsentAnswers } from "../sessions/unsent-answers.tsx";
import { DismissButton } from "./dismiss-button.tsx";
import { InboxRow } from "./inbox-row.tsx";
import { PassFocus } from "./pass-focus.tsx";
import { rowContent, type Surroundings } from "./row-content.tsx";

const GROUPS: { title: string; word: string; kinds: InboxKind[] }[] = [
  { title: "Requests", word: "to allow", kinds: ["request"] },
  { title: "Queues", word: "queue", kinds: ["queue"] },
  { title: "Waiting for you", word: "waiting", kinds: ["permission", "question", "quiet"] },
  { title: "Failed or stuck", word: "stuck", kinds: ["stuck"] },
  { title: "Sent back by a teammate", word: "sent back", kinds: ["returned"] },
  { title: STATUS_NAMES.in_review, word: "to review", kinds: ["review"] },
  { title: "Mentions and assignments", word: "for you", kinds: ["mention", "assignment"] },
];

function groupsOf(items: InboxItem[]): { title: string; word: string; id: string; items: InboxItem[] }[] {
  return GROUPS.map(({ kinds, ...words }) => ({
    ...words,
    id: kinds.join("-"),
    items: items.filter(({ kind }) => kinds.includes(kind)),
  })).filter((group) => group.items.length > 0);
}

/** For the page's bar, since the groups may not all fit on the screen. */
export function InboxSummary({ items }: { items: InboxItem[] }): ReactNode {
  const groups = groupsOf(items);
  if (groups.length < 2) return null;
  return groups.map((group) => (
    <a key={group.id} href={`#${group.id}`} className="rounded-md px-1 py-3 text-muted text-xs hover:text-ink md:py-1">
      <span className="font-medium text-ink tabular-nums">{group.items.length}</span> {group.word}
    </a>
  ));
}

export function InboxList(around: Surroundings): ReactNode {
  const { workspaceId } = around;
  const { items, dismissed, beingChecked } = around.inbox;
  const questions = [...items, ...dismissed].flatMap((item) => ("session" in item ? item.session.questions : []));

  function row(item: InboxItem, isDismissed: boolean): ReactNode {
    const content = rowContent(item, around);
    const end = item.kind !== "request" && !item.isBeingChecked && (
      <DismissButton {...{ workspaceId, isDismissed }} itemKey={item.key} name={content.subject.code} />
    );
    const shown = isDismissed ? { ...content, cards: null, buttons: null } : content;
    return <InboxRow key={content.anchor} content={shown} at={item.at} end={end} />;
  }

  return (
    <PassFocus>
      <div className="space-y-3 p-4 empty:hidden md:px-5">
        <UnsentAnswers within={[workspaceId]} open={questions.map(({ id }) => id)} />
      </div>
      {groupsOf(items).map((group) => (
        <div key={group.id} id={group.id} className="scroll-mt-14 md:scroll-mt-12">
          <ListGroup title={group.title} amount={group.items.length}>
            {group.items.map((item) => row(item, false))}
          </ListGroup>
        </div>
      ))}
      {beingChecked.length > 0 && (
        <ListGroup title="Being checked" amount={beingChecked.length}>
          {beingChecked.map((item) => row(item, false))}
        </ListGroup>
      )}
      {dismissed.length > 0 && (
        <div className="px-4 py-2 md:px-5">
          <Disclosure label={`${dismissed.length} dismissed`}>
            <ul className="-mx-4 md:-mx-5 border-t">{dismissed.map((item) => row(item, true))}</ul>
          </Disclosure>
        </div>
      )}
    </PassFocus>
  );
}
