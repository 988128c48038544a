import NextLink from "next/link";
import type { ComponentProps, ReactNode } from "react";
import { type ButtonVariant, buttonStyle } from "./button-style.ts";

/** Fetches nothing ahead: Next would ask the server again for every link in sight, at each live update. */
export function Link(props: Omit<ComponentProps<typeof NextLink>, "prefetch">): ReactNode {
  return <NextLink {...props} prefetch={false} />;
}

/** A link that looks like a button. */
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
