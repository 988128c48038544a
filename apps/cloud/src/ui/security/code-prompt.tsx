"use client";
/** The one place where a signed-in person is asked for a code. Its dialog is loaded when it is first needed. */
import dynamic from "next/dynamic";
import type { ReactNode } from "react";
import { codeRequest } from "../browser/fresh-code.ts";
import { useStore } from "../browser/store.ts";

const CodeDialog = dynamic(async () => (await import("./code-dialog.tsx")).CodeDialog, { ssr: false });

export function CodePrompt(): ReactNode {
  const request = useStore(codeRequest);
  return request && <CodeDialog request={request} />;
}
