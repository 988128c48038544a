"use client";
/** A link to a file that needs the sign-in. A plain link would leave the page to get a pass. */
import type { ComponentProps, MouseEvent, ReactNode } from "react";
import { openWithPass, originSecret } from "../browser/origin-secret.ts";

export function DownloadLink(props: ComponentProps<"a"> & { href: string }): ReactNode {
  function download(event: MouseEvent): void {
    const secret = originSecret();
    if (!secret) return;
    event.preventDefault();
    openWithPass(props.href, secret);
  }
  // biome-ignore lint/a11y/noStaticElementInteractions lint/a11y/useKeyWithClickEvents lint/a11y/useValidAnchor: its href is among the props
  return <a {...props} onClick={download} />;
}
