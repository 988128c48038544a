/** A report's row as it is shown. */

import type { Image, Report } from "@handback/db/generated/client";
import type { Attachment } from "@handback/protocol/attachments/attachment";
import type { CheckRun } from "@handback/protocol/checks/results";
import type { Criterion, ReportLink } from "@handback/protocol/reports/vocabulary";
import type { ChangeSummary } from "@handback/protocol/review/changes";
import { attachmentsIn } from "../attachments/lists.ts";

/** Its address is `imagePath`. Its width is 0 while it has no file. */
export type ImageView = Pick<Image, "id" | "caption" | "width" | "height" | "refusal">;

export const IMAGES_SHOWN = {
  select: { id: true, caption: true, width: true, height: true, refusal: true },
  orderBy: { position: "asc" },
} as const;

export const WITH_IMAGES = { images: IMAGES_SHOWN } as const;

/** Those that are still on their way count too. */
export function countImages({ images }: { images: readonly ImageView[] }): number {
  return images.filter(({ refusal }) => !refusal).length;
}

type Row = Report & { images: ImageView[] };
export type ReportView = Omit<Row, "criteria" | "links" | "changes" | "checks" | "digest" | "replyAttachments"> & {
  replyAttachments: Attachment[];
  criteria: Criterion[];
  links: ReportLink[];
  changes: ChangeSummary | null;
  checks: CheckRun | null;
};

export function viewReport({ digest: _digest, ...report }: Row): ReportView {
  return {
    ...report,
    replyAttachments: attachmentsIn(report.replyAttachments),
    criteria: report.criteria as Criterion[],
    links: report.links as ReportLink[],
    changes: report.changes as ChangeSummary | null,
    checks: report.checks as CheckRun | null,
  };
}
