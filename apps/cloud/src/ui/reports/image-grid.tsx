"use client";
/** An agent's images with their captions. Each opens larger, once it has arrived. */
import { ChevronLeft, ChevronRight, Hourglass, ImageOff } from "lucide-react";
import { type ReactNode, useState } from "react";
import { imagePath, thumbnailPath } from "../../core/links.ts";
import type { ImageView } from "../../core/reports/view-report.ts";
import { Button } from "../kit/button.tsx";
import { Dialog } from "../kit/dialog.tsx";
import { PrivateImage } from "../kit/private-image.tsx";

function Absent({ refusal }: Pick<ImageView, "refusal">): ReactNode {
  const Icon = refusal ? ImageOff : Hourglass;
  return (
    <p className="flex aspect-16/10 flex-col items-center justify-center gap-1 rounded-md border border-dashed p-2 text-center text-muted text-xs">
      <Icon aria-hidden className="size-4 shrink-0" />
      {refusal ? `Left out. ${refusal}` : "Waiting for the agent's computer to send this image."}
    </p>
  );
}

export function ImageGrid({ workspaceId, images }: { workspaceId: string; images: readonly ImageView[] }): ReactNode {
  const [shownId, setShownId] = useState<string>();
  const arrived = images.filter(({ width }) => width > 0);
  const position = arrived.findIndex(({ id }) => id === shownId);
  const shown = arrived[position];
  const picture = (
    { id, caption, width, height }: ImageView,
    pathOf: typeof imagePath,
    className: string,
  ): ReactNode => (
    <PrivateImage
      key={id}
      src={pathOf(workspaceId, id)}
      alt={caption || "Attached image"}
      width={width}
      height={height}
      className={className}
    />
  );
  const move = (by: number): void => setShownId(arrived.at((position + by) % arrived.length)?.id);
  const steps = arrived.length > 1 && (
    <>
      <Button icon={<ChevronLeft />} onClick={() => move(-1)}>
        Previous
      </Button>
      <Button icon={<ChevronRight />} onClick={() => move(1)}>
        Next
      </Button>
    </>
  );
  return (
    <>
      <div className="grid grid-cols-2 gap-3 md:grid-cols-3">
        {images.map((image) => (
          <figure key={image.id} className="min-w-0">
            {arrived.includes(image) ? (
              <button
                type="button"
                onClick={() => setShownId(image.id)}
                className="block w-full cursor-zoom-in overflow-hidden rounded-md border bg-subtle hover:border-edge"
              >
                {picture(image, thumbnailPath, "aspect-16/10 w-full object-scale-down")}
              </button>
            ) : (
              <Absent refusal={image.refusal} />
            )}
            {image.caption && <figcaption className="mt-1 line-clamp-2 text-muted text-xs">{image.caption}</figcaption>}
          </figure>
        ))}
      </div>
      {shown && (
        <Dialog
          open
          wide
          onClose={() => setShownId(undefined)}
          closeLabel="Close"
          title={`Image ${position + 1} of ${arrived.length}`}
          action={steps}
        >
          {picture(shown, imagePath, "mx-auto max-h-[68vh] w-auto max-w-full rounded-md border object-contain")}
          <p className="whitespace-pre-wrap text-center">
            {shown.caption}{" "}
            <a
              href={imagePath(workspaceId, shown.id)}
              target="_blank"
              rel="noopener"
              className="link ml-1 whitespace-nowrap"
            >
              Full size, {shown.width}×{shown.height}
            </a>
          </p>
        </Dialog>
      )}
    </>
  );
}
