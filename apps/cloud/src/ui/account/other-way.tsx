/** A line under a form that leads to another page. */

import type { ReactNode } from "react";
import { Link } from "../kit/link.tsx";

export function OtherWay({ lead, href, label }: { lead?: string; href: string; label: string }): ReactNode {
  return (
    <p className="text-center text-muted">
      {lead}{" "}
      <Link href={href} className="link">
        {label}
      </Link>
    </p>
  );
}
