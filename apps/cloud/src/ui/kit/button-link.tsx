/** A link that looks like a button. */

import type { ReactNode } from "react";
import { type ButtonVariant, buttonStyle } from "./button-style.ts";
import { Link } from "./link.tsx";

export function ButtonLink({
  href,
  variant,
  children,
}: {
  href: string;
  variant?: ButtonVariant;
  children: ReactNode;
}): ReactNode {
  return (
    <Link href={href} className={buttonStyle(variant)}>
      {children}
    </Link>
  );
}
