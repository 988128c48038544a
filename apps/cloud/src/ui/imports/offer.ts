/** How a paste, a drop or a button on a project's page opens the import dialog. */
import type { ClipboardEvent, InputEvent } from "react";
import { createStore } from "../browser/store.ts";

/** With neither, the dialog asks for one. */
export interface Offer {
  text?: string;
  file?: File;
}

export const importOffer = createStore<Offer | null>(null);

function offerLines(event: ClipboardEvent | InputEvent, text: string): void {
  if (!/[\r\n\u2028\u2029]/.test(text.trim())) return;
  event.preventDefault();
  importOffer.set({ text });
}

/** For a field of one line. A phone's keyboard inserts what its clipboard holds without any paste event. */
export const OFFER_PASTED_LINES = {
  onPaste: (event: ClipboardEvent): void => offerLines(event, event.clipboardData.getData("text/plain")),
  onBeforeInput: (event: InputEvent): void => offerLines(event, event.data ?? ""),
};
