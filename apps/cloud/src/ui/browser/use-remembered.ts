/** A choice that outlasts a reload, such as which editor is open in this tab, or how this browser shows diffs. */
import { useLayoutEffect, useState } from "react";
import { useUserId } from "./account.tsx";
import { draftKey } from "./draft-storage.ts";

export function useRemembered<Value extends object>(
  storage: "sessionStorage" | "localStorage",
  name: string,
  initial: Value,
): [Value, (value: Value) => void] {
  const key = draftKey(useUserId(), name);
  const [chosen, setChosen] = useState<Value | null>(null);
  useLayoutEffect(() => setChosen(JSON.parse(window[storage].getItem(key) ?? "null")), [storage, key]);

  function choose(value: Value): void {
    setChosen(value);
    window[storage].setItem(key, JSON.stringify(value));
  }

  return [chosen ?? initial, choose];
}
