import NextLink from "next/link";
import type { ComponentProps, ReactNode } from "react";

/** Fetches nothing ahead: Next would ask the server again for every link in sight, at each live update. */
export function Link(props: Omit<ComponentProps<typeof NextLink>, "prefetch">): ReactNode {
  return <NextLink {...props} prefetch={false} />;
}
