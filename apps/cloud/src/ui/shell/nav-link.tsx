"use client";
/** The shell's links, which know when they are the current page and when they are loading. */
import { clsx } from "clsx";
import { Search } from "lucide-react";
import { useLinkStatus } from "next/link";
import { usePathname } from "next/navigation";
import type { ReactNode } from "react";
import { useHydrated } from "../browser/use-hydrated.ts";
import { Link } from "../kit/link.tsx";
import { Spinner } from "../kit/spinner.tsx";
import { useInboxSize } from "../live/live.tsx";
import { openPalette } from "../palette/overlay.ts";

export interface NavLinkProps {
  href: string;
  label: string;
  icon: ReactNode;
  /** The starts of further paths that belong to it. */
  covers?: string[];
  showsInboxSize?: boolean;
}

const IN_SIDEBAR =
  "flex h-7.5 shrink-0 items-center gap-2.5 rounded-md px-2 font-medium text-muted hover:bg-hover/60 hover:text-ink aria-[current]:bg-hover aria-[current]:text-ink";
const IN_BAR =
  "relative flex h-14 flex-auto flex-col items-center justify-center gap-1 text-muted text-xs aria-[current]:text-accent [&>svg]:size-5";

function useCurrent({ href, covers = [] }: NavLinkProps): "page" | undefined {
  const path = usePathname();
  return path === href || covers.some((start) => path.startsWith(start)) ? "page" : undefined;
}

function IconOrProgress({ icon }: { icon: ReactNode }): ReactNode {
  return useLinkStatus().pending ? <Spinner /> : icon;
}

function InboxSize({ className }: { className: string }): ReactNode {
  const amount = useInboxSize();
  if (!amount) return null;
  return (
    <span className={clsx("min-w-4.5 rounded-full bg-action px-1 text-center text-on-action text-xs/4.5", className)}>
      {amount}
    </span>
  );
}

export function SidebarLink(props: NavLinkProps): ReactNode {
  return (
    <Link href={props.href} aria-current={useCurrent(props)} className={IN_SIDEBAR}>
      <IconOrProgress icon={props.icon} />
      <span className="truncate">{props.label}</span>
      {props.showsInboxSize && <InboxSize className="ml-auto" />}
    </Link>
  );
}

export function BarLink(props: NavLinkProps): ReactNode {
  return (
    <Link href={props.href} aria-current={useCurrent(props)} className={IN_BAR}>
      <IconOrProgress icon={props.icon} />
      {props.label}
      {props.showsInboxSize && <InboxSize className="absolute top-1 left-1/2 ml-1" />}
    </Link>
  );
}

/** Opens the palette. */
export function SearchEntry({ isInBar }: { isInBar: boolean }): ReactNode {
  return (
    <button
      type="button"
      disabled={!useHydrated()}
      aria-haspopup="dialog"
      aria-keyshortcuts="Control+K Meta+K"
      onClick={() => openPalette()}
      className={isInBar ? IN_BAR : IN_SIDEBAR}
    >
      <Search />
      Search
    </button>
  );
}
