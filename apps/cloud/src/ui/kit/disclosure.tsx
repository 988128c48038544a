/** Content that stays folded until it is asked for. */
import { ChevronRight } from "lucide-react";
import type { ReactNode } from "react";

interface DisclosureProps {
  label: ReactNode;
  /** It starts unfolded. */
  isOpen?: boolean;
  onToggle?(isOpen: boolean): void;
  children: ReactNode;
}

export function Disclosure({ label, isOpen, onToggle, children }: DisclosureProps): ReactNode {
  return (
    <details open={isOpen} onToggle={onToggle && ((event) => onToggle(event.currentTarget.open))}>
      <summary className="flex list-none items-center gap-1.5 py-2 text-muted hover:text-ink md:py-1">
        <ChevronRight className="size-3.5 transition-transform [[open]>summary>&]:rotate-90" />
        {label}
      </summary>
      <div className="pt-2">{children}</div>
    </details>
  );
}
