/** The frame of the pages that stand outside the shell, such as signing in. */
import type { ReactNode } from "react";
import { Link } from "../kit/link.tsx";
import { Logo } from "../kit/logo.tsx";

export function LoneCard({ title, lead, children }: { title: string; lead?: string; children?: ReactNode }): ReactNode {
  return (
    <main className="mx-auto flex min-h-dvh max-w-md flex-col gap-6 px-4 pt-[8vh] pb-10">
      <div className="text-center">
        <Logo />
      </div>
      <div className="card space-y-5 rounded-xl p-5 shadow-xs md:p-7">
        <div>
          <h1 className="font-semibold text-xl tracking-tight">{title}</h1>
          {lead && <p className="mt-1.5 text-muted">{lead}</p>}
        </div>
        {children}
      </div>
    </main>
  );
}

/** A line under a form that leads to another page. */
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
