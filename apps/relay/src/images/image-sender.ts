/** Sends images beside the outbox, one at a time, until each has arrived or is refused for good. */
import { existsSync, renameSync, rmSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { isRefusal } from "@handback/protocol/refusal";
import { IMAGE_REFUSALS, type ImageRefusal, type NamedImage } from "@handback/protocol/reports/images";
import type { OutboxSender } from "../link/outbox-sender.ts";
import { messageOf } from "../printable.ts";
import { copyPath, listUploads, type Upload, uploadPath } from "../store/image-files.ts";
import type { Log } from "../store/log.ts";
import type { Paths } from "../store/paths.ts";
import { makePrivateFolder } from "../store/private-files.ts";
import { type Uplink, uploadImage } from "./upload-image.ts";

const FIRST_PAUSE_MILLISECONDS = 250;
const LONGEST_PAUSE_MILLISECONDS = 60_000;

interface Parts {
  paths: Paths;
  outboxSender: Pick<OutboxSender, "report" | "keepImageAside">;
  log: Log;
}

export class ImageSender {
  /** By id, in the order in which they are tried. */
  private readonly queue = new Map<string, Upload>();
  private connection: Uplink | undefined;
  private isSending = false;

  constructor(private readonly parts: Parts) {
    for (const upload of listUploads(parts.paths)) this.queue.set(upload.imageId, upload);
  }

  /**
   * Takes over the copies of a call's images, and may be repeated. Call what it returns once the server has taken the
   * call, since the server wants no image before that. After a restart they are sent without it.
   */
  hold(workspaceId: string | undefined, images: NamedImage[]): () => void {
    const { paths } = this.parts;
    const uploads = images.map(({ id }) => ({ imageId: id, workspaceId }));
    for (const upload of uploads) {
      const copy = copyPath(paths, upload.imageId);
      makePrivateFolder(paths.uploads);
      if (existsSync(copy)) renameSync(copy, uploadPath(paths, upload));
    }
    return () => {
      for (const upload of uploads) this.queue.set(upload.imageId, upload);
      void this.sendAll();
    };
  }

  connect(connection: Uplink): void {
    this.connection = connection;
    void this.sendAll();
  }

  /** For when the pairing has ended: the images are kept for the user, and no other account is sent them. */
  abandonAll(): void {
    this.connection = undefined;
    this.queue.clear();
    for (const upload of listUploads(this.parts.paths)) {
      this.keepAside(upload, "Its pairing ended before it could be sent.");
      this.remove(upload);
    }
  }

  private async sendAll(): Promise<void> {
    if (this.isSending) return;
    this.isSending = true;
    let pause = FIRST_PAUSE_MILLISECONDS;
    // The loop also reaches what is added meanwhile.
    for (const [id, upload] of this.queue) {
      const { connection } = this;
      if (!connection || connection.ended.aborted) break;
      try {
        await this.send(connection, upload);
        pause = FIRST_PAUSE_MILLISECONDS;
      } catch (error) {
        this.parts.log(`Image ${id} was not sent, and will be tried again: ${messageOf(error)}`);
        // It goes last, so that an image which always fails holds up no other.
        if (this.queue.delete(id)) this.queue.set(id, upload);
        await sleep(pause, undefined, { signal: connection.ended, ref: false }).catch(() => undefined);
        pause = Math.min(2 * pause, LONGEST_PAUSE_MILLISECONDS);
      }
    }
    this.isSending = false;
  }

  private async send(connection: Uplink, upload: Upload): Promise<void> {
    let reason: ImageRefusal | undefined;
    try {
      reason = await uploadImage(connection, upload, uploadPath(this.parts.paths, upload));
    } catch (error) {
      // The workspace is gone, or the owner has left it, so there is no report to say this on.
      if (!isRefusal(error) || error.code !== "not_found") throw error;
      this.keepAside(upload, error.message);
    }
    if (reason && this.queue.has(upload.imageId)) {
      this.keepAside(upload, IMAGE_REFUSALS[reason]);
      this.parts.outboxSender.report({ type: "image_refused", ...upload, reason });
    }
    this.remove(upload);
  }

  private keepAside(upload: Upload, why: string): void {
    this.parts.outboxSender.keepImageAside(upload, uploadPath(this.parts.paths, upload), why);
  }

  private remove(upload: Upload): void {
    rmSync(uploadPath(this.parts.paths, upload), { force: true });
    this.queue.delete(upload.imageId);
  }
}
