/** Fills a page that has nothing to list, and gives the next step. */
import type { LucideIcon } from "lucide-react";
import { SearchX } from "lucide-react";
import type { ReactNode } from "react";
import { ButtonLink } from "./link.tsx";

interface EmptyStateProps {
  icon: LucideIcon;
  title: string;
  action?: ReactNode;
  children: ReactNode;
}

export function EmptyState({ icon: Icon, title, action, children }: EmptyStateProps): ReactNode {
  return (
    <div className="mx-auto flex max-w-sm flex-col items-center px-4 py-20 text-center md:py-32">
      <span className="grid size-10 place-items-center rounded-lg border bg-subtle text-muted">
        <Icon className="size-5" />
      </span>
      <h2 className="mt-4 font-medium text-lg">{title}</h2>
      <p className="mt-1 text-pretty text-muted">{children}</p>
      {action && <div className="mt-5">{action}</div>}
    </div>
  );
}

/** Says the same about what does not exist and what is someone else's. */
export function Missing(): ReactNode {
  return (
    <EmptyState icon={SearchX} title="Not found" action={<ButtonLink href="/">Go to the Inbox</ButtonLink>}>
      There is nothing at this address. Check it, and that you are signed in to the right account.
    </EmptyState>
  );
}
