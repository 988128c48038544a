/** A link that a person or an agent wrote. Only addresses of the web or of mail are linked. */
import type { ReactNode } from "react";

const LINKABLE = /^(https?:\/\/|mailto:)/i;

export function OutsideLink({ href, children }: { href: unknown; children: ReactNode }): ReactNode {
  if (typeof href !== "string" || !LINKABLE.test(href)) return children;
  return (
    <a href={href} title={href} target="_blank" rel="noopener noreferrer" className="link">
      {children}
    </a>
  );
}
