/** The parts of a page inside the shell: its bar, its column and its sections. */

import { clsx } from "clsx";
import { ChevronRight } from "lucide-react";
import type { ReactNode } from "react";
import { Link } from "./link.tsx";

interface PageHeaderProps {
  title: string;
  parent?: { label: string; href: string };
  children?: ReactNode;
}

export function PageHeader({ title, parent, children }: PageHeaderProps): ReactNode {
  return (
    <header className="sticky top-0 z-10 flex h-14 items-center gap-1.5 border-b bg-surface px-4 md:h-12 md:px-5">
      {parent && (
        <>
          <Link href={parent.href} className="truncate py-2 text-muted hover:text-ink">
            {parent.label}
          </Link>
          <ChevronRight className="size-3.5 text-muted" />
        </>
      )}
      <h1 className={parent ? "shrink-0 font-medium" : "truncate font-medium"}>{title}</h1>
      <div className="ml-auto flex shrink-0 items-center pl-2 max-md:gap-0.5 md:gap-2">{children}</div>
    </header>
  );
}

export function Column({ children }: { children: ReactNode }): ReactNode {
  return <div className="mx-auto w-full max-w-2xl space-y-8 px-4 py-6 md:px-5 md:py-10">{children}</div>;
}

interface SectionProps {
  title: string;
  hint?: ReactNode;
  aside?: ReactNode;
  children: ReactNode;
}

export function Section({ title, hint, aside, children }: SectionProps): ReactNode {
  return (
    <section aria-label={title} className="space-y-3">
      <div>
        <div className="flex items-center justify-between gap-3">
          <h2 className="font-semibold text-base">{title}</h2>
          {aside}
        </div>
        {hint && <p className="mt-0.5 text-muted">{hint}</p>}
      </div>
      {children}
    </section>
  );
}

interface ThumbBarProps {
  /** It ends a form, whose first button goes ahead. On a phone that one is on the right. */
  endsForm?: boolean;
  children: ReactNode;
}

/** A page's main buttons: where they are written on a wide screen, and under the thumb on a phone. */
export function ThumbBar({ endsForm, children }: ThumbBarProps): ReactNode {
  return (
    <div
      className={clsx(
        "thumb-bar flex gap-2 empty:hidden max-md:px-4 max-md:py-2.5 max-md:*:flex-1",
        endsForm && "flex-wrap max-md:flex-row-reverse",
      )}
    >
      {children}
    </div>
  );
}

/** The buttons at the end of a heading that wraps. On a phone, a long row gets the last line to itself. */
export function ButtonRow({ isLong, children }: { isLong: boolean; children: ReactNode }): ReactNode {
  return (
    <div
      className={clsx(
        "flex flex-wrap empty:hidden",
        isLong && "max-md:order-last max-md:w-full max-md:gap-x-1 max-md:*:px-2",
      )}
    >
      {children}
    </div>
  );
}
