/** Why a computer turned down the last answer to a request. It is kept here because the request's card may be gone. */
import { createStore } from "../browser/store.ts";

export const turnedDown = createStore<{ requestId: string; title: string; reason: string } | null>(null);
