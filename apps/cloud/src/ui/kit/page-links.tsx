/** A card of links to further pages, each with a line on what is there. */
import { ChevronRight, type LucideIcon } from "lucide-react";
import type { ReactNode } from "react";
import { Link } from "./link.tsx";

export interface PageLink {
  href: string;
  Icon: LucideIcon;
  name: string;
  hint: string;
}

export function PageLinks({ pages }: { pages: readonly PageLink[] }): ReactNode {
  return (
    <ul className="card divide-y overflow-hidden">
      {pages.map(({ href, Icon, name, hint }) => (
        <li key={href}>
          <Link href={href} className="-outline-offset-2 flex items-center gap-3 px-4 py-3 hover:bg-subtle">
            <Icon className="text-muted" />
            <span className="min-w-0 flex-1">
              <span className="block font-medium">{name}</span>
              <span className="block text-muted text-sm">{hint}</span>
            </span>
            <ChevronRight className="text-muted" />
          </Link>
        </li>
      ))}
    </ul>
  );
}
