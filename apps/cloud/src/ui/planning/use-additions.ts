/** Titles on their way to becoming tasks, in order. Each stays in this browser until the server has it. */
import type { NewTask } from "@handback/protocol/tasks/fields";
import { useEffect, useEffectEvent, useRef, useState } from "react";
import { createTaskAction } from "../../app/_actions/planning.ts";
import { useUserId } from "../browser/account.tsx";
import { draftKey } from "../browser/draft-storage.ts";
import { unwrap } from "../browser/result.ts";
import { changeList, readList, useList } from "../browser/stored-list.ts";
import { explain } from "../browser/use-attempt.ts";

type Fields = Pick<NewTask, "title" | "status" | "priority" | "done_by" | "assignee" | "labels">;

interface Addition extends Fields {
  /** Its request id too. */
  id: string;
}

interface Additions {
  waiting: Addition[];
  /** The key of the latest task that was added. */
  added: string | null;
  /** Why the first that waits was not added. */
  error: string | null;
  add(fields: Fields): void;
  remove(id: string): void;
  send(): void;
}

export function useAdditions(workspaceId: string, project: string, onAdded: (key: string) => void): Additions {
  const key = draftKey(useUserId(), `additions:${workspaceId}:${project}`);
  const waiting = useList<Addition>(key);
  const [added, setAdded] = useState<string | null>(null);
  const [error, setError] = useState<string | null>(null);
  const isSending = useRef(false);
  const read = (): Addition[] => readList(key);
  const remove = (id: string): void => changeList<Addition>(key, (all) => all.filter((one) => one.id !== id));

  async function send(): Promise<void> {
    if (isSending.current) return;
    isSending.current = true;
    setError(null);
    try {
      for (let [next] = read(); next; [next] = read()) {
        const { id, ...task } = next;
        const made = await unwrap(createTaskAction(workspaceId, { ...task, project }, id));
        setAdded(made);
        remove(id);
        onAdded(made);
      }
    } catch (problem) {
      setError(explain(problem));
    } finally {
      isSending.current = false;
    }
  }

  const sendLeftovers = useEffectEvent(send);
  useEffect(() => void sendLeftovers(), []);

  function add(fields: Fields): void {
    changeList<Addition>(key, (all) => [...all, { ...fields, id: crypto.randomUUID() }]);
    void send();
  }

  return { waiting, added, error, add, remove, send };
}
