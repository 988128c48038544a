/** The report beside the changes on a wide screen, and above them on anything narrower. */
import type { ReactNode } from "react";
import { Changes, CheckedMerge } from "./changes.tsx";
import { FollowScroll } from "./follow-scroll.tsx";
import type { ReviewOffer } from "./review-offer.ts";

export function SideBySide({ offer, children }: { offer: ReviewOffer | null; children: ReactNode }): ReactNode {
  if (!offer) return children;
  return (
    <>
      {/* It comes first, since the report still says that the work passes alone. */}
      <CheckedMerge offer={offer} />
      <div className="flex flex-col gap-7 xl:flex-row xl:items-start xl:gap-6">
        <FollowScroll className="empty:hidden xl:w-[min(34%,36rem)] xl:shrink-0">{children}</FollowScroll>
        <div className="min-w-0 flex-1">
          <Changes offer={offer} />
        </div>
      </div>
    </>
  );
}
