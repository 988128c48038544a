/** Asks a diff's channel one question, for as long as it is wanted and has no answer. */
import type { Answer, Answers, Question } from "@handback/protocol/review/channel";
import { useEffect, useState } from "react";
import type { DiffReader } from "./diff-reader.ts";

/** An answer to another question is not given. The function asks again. */
export function useAnswer<Asked extends Question>(
  reader: DiffReader | undefined,
  question: Asked,
  isWanted: boolean = true,
): [Answer<Answers[Asked["type"]]> | undefined, () => void] {
  const asked = JSON.stringify(question);
  const [last, setLast] = useState<{ asked: string; answer: Answer<Answers[Asked["type"]]> }>();
  const answer = last?.asked === asked ? last.answer : undefined;
  const isAsking = isWanted && !answer;
  useEffect(() => {
    if (isAsking) void reader?.ask(JSON.parse(asked) as Asked).then((given) => setLast({ asked, answer: given }));
  }, [reader, asked, isAsking]);
  return [answer, () => setLast(undefined)];
}
