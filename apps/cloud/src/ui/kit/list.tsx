/** Dense lists that run from edge to edge: groups with a heading, and rows that are links. */

import type { ReactNode } from "react";
import { Link } from "./link.tsx";

interface ListGroupProps {
  title: string;
  amount: number | string;
  children: ReactNode;
}

export function ListGroup({ title, amount, children }: ListGroupProps): ReactNode {
  return (
    <section aria-label={title}>
      <h2 className="flex h-9 items-center gap-2.5 border-b bg-subtle px-4 font-medium text-sm md:px-5">
        {title}
        <span className="font-normal text-muted tabular-nums">{amount}</span>
      </h2>
      <ul>{children}</ul>
    </section>
  );
}

interface ListRowProps {
  href: string;
  icon: ReactNode;
  code: string;
  title: string;
  /** A second line. */
  note?: ReactNode;
  /** What stands at the row's end, or under it on a phone. */
  children?: ReactNode;
  /** They stand outside the link. */
  buttons?: ReactNode;
}

export function ListRow({ href, icon, code, title, note, children, buttons }: ListRowProps): ReactNode {
  return (
    <li className="flex border-b hover:bg-subtle">
      <Link href={href} className="-outline-offset-2 flex min-w-0 flex-1 gap-2.5 px-4 py-3 md:px-5 md:py-2.25">
        <span className="flex h-5.5 items-center">{icon}</span>
        <span className="flex min-w-0 flex-1 flex-col gap-x-6 gap-y-1.5 md:flex-row md:items-start">
          <span className="min-w-0 flex-1">
            <span className="flex min-h-5.5 items-baseline gap-2.5 leading-5.5">
              <span className="shrink-0 text-muted tabular-nums md:min-w-14">{code}</span>
              <span className="line-clamp-2 font-medium md:line-clamp-1">{title}</span>
            </span>
            {note && <span className="line-clamp-2 text-muted text-sm md:line-clamp-1 md:pl-16.5">{note}</span>}
          </span>
          <span className="flex shrink-0 flex-wrap items-center gap-x-3 gap-y-1 text-muted text-xs empty:hidden md:h-5.5">
            {children}
          </span>
        </span>
      </Link>
      {buttons && (
        <div className="-ml-2 flex shrink-0 items-end justify-center gap-1 py-2 pr-2 empty:hidden max-md:flex-col md:items-center md:pr-3">
          {buttons}
        </div>
      )}
    </li>
  );
}

/** A short table of names and values. */
export function Facts({ children }: { children: ReactNode }): ReactNode {
  return <dl className="grid grid-cols-[6.5rem_minmax(0,1fr)] gap-x-3 gap-y-2.5">{children}</dl>;
}

export function Fact({ name, children }: { name: string; children: ReactNode }): ReactNode {
  return (
    <>
      <dt className="text-muted">{name}</dt>
      <dd>{children}</dd>
    </>
  );
}

/** Items that are known by their number, such as a task's Done when list. */
export function NumberedList({ items }: { items: readonly ReactNode[] }): ReactNode {
  return (
    <ol className="list-decimal space-y-1.5 pl-5 text-base marker:text-muted marker:text-sm">
      {items.map((item, index) => (
        <li key={index} className="whitespace-pre-wrap pl-1">
          {item}
        </li>
      ))}
    </ol>
  );
}
