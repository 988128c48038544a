"use client";
/** A changed image, before and after. Each is painted on a canvas, so no address is left at which an SVG could run script. */
import { type ChangedFile, patchKey } from "@handback/protocol/review/channel";
import { type ReactNode, useEffect, useRef, useState } from "react";
import { Button } from "../kit/button.tsx";
import { Spinner } from "../kit/spinner.tsx";
import type { DiffReader } from "./diff-reader.ts";
import { Remark } from "./remark.tsx";
import { useAnswer } from "./use-answer.ts";

const SVG = "image/svg+xml";
/** Sharp in the widest column, and within what a phone lets a canvas have. */
const LONGEST_SIDE = 1600;

interface ImageChangeProps {
  file: ChangedFile;
  reader: DiffReader | undefined;
  isNear: boolean;
}

function imageType({ path, lines, before, after }: ChangedFile): string | undefined {
  if ([before, after].some((side) => side?.kind === "symlink")) return undefined;
  if (/\.svg$/i.test(path)) return SVG;
  // A browser tells these formats apart by their bytes.
  return !lines && /\.(png|jpe?g|gif|webp|avif|bmp|ico)$/i.test(path) ? "image/png" : undefined;
}

/** Returns the image's size in words. */
async function paint(canvas: HTMLCanvasElement, base64: string, type: string): Promise<string> {
  const image = new Image();
  image.src = URL.createObjectURL(new Blob([Uint8Array.from(atob(base64), (byte) => byte.charCodeAt(0))], { type }));
  await image.decode().finally(() => URL.revokeObjectURL(image.src));
  const [width, height] = [image.naturalWidth || canvas.width, image.naturalHeight || canvas.height];
  const scale = Math.min(1, LONGEST_SIDE / Math.max(width, height));
  canvas.width = Math.ceil(width * scale);
  canvas.height = Math.ceil(height * scale);
  canvas.getContext("2d")?.drawImage(image, 0, 0, canvas.width, canvas.height);
  return `${width} × ${height}`;
}

function Side(props: ImageChangeProps & { side: "before" | "after"; type: string }): ReactNode {
  const { file, reader, isNear, side, type } = props;
  const canvas = useRef<HTMLCanvasElement>(null);
  const [answer] = useAnswer(reader, { type: "image", key: patchKey(file), side }, isNear);
  const [painted, setPainted] = useState<{ size: string } | { problem: string }>();
  useEffect(() => {
    if (!answer || !canvas.current) return;
    if ("problem" in answer) return setPainted(answer);
    paint(canvas.current, answer.value, type).then(
      (size) => setPainted({ size }),
      () => setPainted({ problem: "This browser cannot draw it." }),
    );
  }, [answer, type]);
  const label = side === "before" ? "Before" : "After";
  const size = painted && "size" in painted ? painted.size : undefined;
  return (
    <figure className="min-w-0 flex-1 space-y-1 text-center text-muted text-xs">
      <figcaption>{size ? `${label}, ${size}` : label}</figcaption>
      {/* Its height is fixed, so that nothing moves when the image comes. */}
      <div className="flex h-44 items-center justify-center md:h-72">
        {painted ? "problem" in painted && painted.problem : <Spinner />}
        <canvas
          ref={canvas}
          hidden={!size}
          role="img"
          aria-label={`${file.path}, ${side}`}
          className="diff-image max-h-full max-w-full border"
        />
      </div>
    </figure>
  );
}

/** An SVG can be made very slow to draw, and its lines are shown anyway, so it waits to be asked for. */
export function ImageChange(props: ImageChangeProps): ReactNode {
  const { file } = props;
  const type = imageType(file);
  const [isAskedFor, setAskedFor] = useState(false);
  if (!type) return null;
  if (type === SVG && !isAskedFor) {
    return (
      <Remark>
        <Button onClick={() => setAskedFor(true)}>Show as an image</Button>
      </Remark>
    );
  }
  return (
    <div key={patchKey(file)} className="flex gap-3 border-b p-3">
      {file.before && <Side {...props} type={type} side="before" />}
      {file.after && <Side {...props} type={type} side="after" />}
    </div>
  );
}
