"use client";
/** An agent's images with their captions. Each opens larger. */
import { ChevronLeft, ChevronRight } from "lucide-react";
import { type ReactNode, useState } from "react";
import { imagePath } from "../../core/links.ts";
import type { ImageView } from "../../core/reports/view-report.ts";
import { Button } from "../kit/button.tsx";
import { Dialog } from "../kit/dialog.tsx";
import { PrivateImage } from "../kit/private-image.tsx";

export function ImageGrid({ workspaceId, images }: { workspaceId: string; images: readonly ImageView[] }): ReactNode {
  const [position, setPosition] = useState<number | null>(null);
  const shown = position === null ? undefined : images[position];
  const picture = ({ id, caption, width, height }: ImageView, className: string): ReactNode => (
    <PrivateImage
      key={id}
      src={imagePath(workspaceId, id)}
      alt={caption || "Attached image"}
      width={width}
      height={height}
      className={className}
    />
  );
  const move = (by: number): void => setPosition(((position ?? 0) + by + images.length) % images.length);
  const steps = images.length > 1 && (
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
        {images.map((image, index) => (
          <figure key={image.id} className="min-w-0">
            <button
              type="button"
              onClick={() => setPosition(index)}
              className="block w-full cursor-zoom-in overflow-hidden rounded-md border bg-subtle hover:border-edge"
            >
              {picture(image, "aspect-16/10 w-full object-scale-down")}
            </button>
            {image.caption && <figcaption className="mt-1 line-clamp-2 text-muted text-xs">{image.caption}</figcaption>}
          </figure>
        ))}
      </div>
      {shown && (
        <Dialog
          open
          wide
          onClose={() => setPosition(null)}
          closeLabel="Close"
          title={`Image ${(position ?? 0) + 1} of ${images.length}`}
          action={steps}
        >
          {picture(shown, "mx-auto max-h-[68vh] w-auto max-w-full rounded-md border object-contain")}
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
