/** Sends picked files to the server one after another, and adds each to a list of attachments as it arrives. */
import type { Attachment } from "@handback/protocol/attachments/attachment";
import { Refusal } from "@handback/protocol/refusal";
import pLimit from "p-limit";
import { useEffect, useLayoutEffect, useRef, useState } from "react";
import { imagePath } from "../../core/links.ts";
import { explain } from "../browser/use-attempt.ts";
import type { DraftField } from "../browser/use-draft.ts";
import { attachmentsFromText, attachmentsToText } from "./as-text.ts";

const TOO_LARGE = 413;

/** A file that is not in the list yet. */
export interface Upload {
  id: string;
  file: File;
  stop: AbortController;
  /** Why it failed. Its next try has the same id, so the server stores it once. */
  error?: string | undefined;
}

export interface Uploads {
  workspaceId: string;
  attached: Attachment[];
  unfinished: Upload[];
  /** Why the list could not be changed. */
  error: string | null;
  add(files: File[]): void;
  retry(upload: Upload): void;
  cancel(upload: Upload): void;
  remove(attachment: Attachment): void;
  restore(attachment: Attachment): void;
  /** For a form that is sent: refuses while a file would be left behind. Gives undefined for an empty list. */
  finish(): Attachment[] | undefined;
}

async function send(workspaceId: string, { id, file, stop }: Upload): Promise<Attachment> {
  const query = new URLSearchParams({ name: file.name.trim() || "file", type: file.type });
  const address = `${imagePath(workspaceId, id)}?${query}`;
  const response = await fetch(address, { method: "PUT", body: file, signal: stop.signal });
  if (response.status === TOO_LARGE)
    throw new Refusal("refused", "It is too large for a proxy in front of the server.");
  const answer = await response.json();
  if (!response.ok) throw new Refusal("refused", answer.error);
  return answer;
}

type Save = (next: Attachment[], before: Attachment[]) => unknown;

export function useUploads(workspaceId: string, attached: Attachment[], save: Save): Uploads {
  const [unfinished, setUnfinished] = useState<Upload[]>([]);
  const [error, setError] = useState<string | null>(null);
  const [queues] = useState(() => ({ sending: pLimit(1), saving: pLimit(1) }));
  // A file arrives many renders after it was picked, and joins the list as it is by then.
  const latest = useRef({ attached, save, unfinished });
  const listed = attachmentsToText(attached);
  useLayoutEffect(() => void Object.assign(latest.current, { save, unfinished }));
  useLayoutEffect(() => void Object.assign(latest.current, { attached: attachmentsFromText(listed) }), [listed]);
  // The next form of this name must not be given a file that arrives after this one was closed.
  useEffect(
    () => () => {
      for (const { stop } of latest.current.unfinished) stop.abort();
    },
    [],
  );

  function change(edit: (before: Attachment[]) => Attachment[]): Promise<void> {
    return queues.saving(async () => {
      const before = latest.current.attached;
      const next = edit(before);
      await latest.current.save(next, before);
      latest.current.attached = next;
    });
  }

  function include(added: Attachment): Promise<void> {
    const isSame = ({ name, sha256 }: Attachment): boolean => name === added.name && sha256 === added.sha256;
    return change((before) => (before.some(isSame) ? before : [...before, added]));
  }

  const forget = (upload: Upload): void => setUnfinished((all) => all.filter(({ id }) => id !== upload.id));
  const mark = (upload: Upload, why: string | undefined): void =>
    setUnfinished((all) => all.map((each) => (each.id === upload.id ? { ...each, error: why } : each)));

  function start(upload: Upload): void {
    mark(upload, undefined);
    queues
      .sending(async () => include(await send(workspaceId, upload)))
      .then(
        () => forget(upload),
        (problem: unknown) => mark(upload, explain(problem)),
      );
  }

  function attempt(work: Promise<void>): void {
    setError(null);
    work.catch((problem: unknown) => setError(explain(problem)));
  }

  return {
    workspaceId,
    attached,
    unfinished,
    error,
    add(files) {
      const added = files.map((file) => ({ id: crypto.randomUUID(), file, stop: new AbortController() }));
      setUnfinished((all) => [...all, ...added]);
      added.forEach(start);
    },
    retry: start,
    cancel(upload) {
      upload.stop.abort();
      forget(upload);
    },
    remove: (removed) => attempt(change((before) => before.filter(({ id }) => id !== removed.id))),
    restore: (attachment) => attempt(include(attachment)),
    finish() {
      const [left] = unfinished;
      if (!left) return attached.length > 0 ? attached : undefined;
      const mend = left.error ? "Try it again, or remove it." : "Wait for it, or remove it.";
      throw new Refusal("conflict", `${left.file.name} is not attached yet. ${mend}`);
    },
  };
}

/** For a list that is one of a draft's fields, and so outlasts a reload. */
export function useDraftUploads(workspaceId: string, { value, onChange }: DraftField<string>): Uploads {
  return useUploads(workspaceId, attachmentsFromText(value), (next) => onChange(attachmentsToText(next)));
}
