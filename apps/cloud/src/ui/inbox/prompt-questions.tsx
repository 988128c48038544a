"use client";
/** A CLI's own multiple-choice questions, each of which also takes the user's own words. */
import type { Prompt, PromptQuestion } from "@handback/protocol/sessions/prompts";
import { type ReactNode, useId } from "react";
import { type DraftField, useDraft } from "../browser/use-draft.ts";
import { TextArea } from "../kit/fields.tsx";
import { revealHidden } from "../tasks/reveal-hidden.ts";

type Field = DraftField<string>;

export interface Choices {
  /** For each question. Empty where it has none yet. */
  answers: string[];
  /** The numbers of the chosen options, with spaces between. */
  picked(question: number): Field;
  written(question: number): Field;
  forget(): void;
}

function numbersIn({ value }: Field): number[] {
  return value.split(" ").filter(Boolean).map(Number);
}

export function usePromptAnswers({ id, questions = [] }: Prompt): Choices {
  const blank = questions.flatMap((_, index) => [`written${index}`, `picked${index}`]).map((name) => [name, ""]);
  const draft = useDraft<Record<string, string>>(`prompt:${id}`, Object.fromEntries(blank));
  const picked = (question: number): Field => draft.bind(`picked${question}`);
  const written = (question: number): Field => draft.bind(`written${question}`);
  const answers = questions.map(({ options }, index) => {
    const labels = options.filter((_, option) => numbersIn(picked(index)).includes(option)).map(({ label }) => label);
    return [...labels, written(index).value.trim()].filter(Boolean).join(", ");
  });
  return { answers, picked, written, forget: draft.forget };
}

export function PromptQuestions({ questions, choices }: { questions: PromptQuestion[]; choices: Choices }): ReactNode {
  const group = useId();
  return questions.map(({ question, options, multiSelect }, index) => {
    const picked = choices.picked(index);
    const numbers = numbersIn(picked);
    const toggle = (option: number): void => {
      const others = multiSelect ? numbers.filter((number) => number !== option) : [];
      picked.onChange((numbers.includes(option) ? others : [...others, option]).join(" "));
    };
    return (
      <fieldset key={index} className="min-w-0 space-y-1">
        <legend className="whitespace-pre-wrap font-medium">{revealHidden(question)}</legend>
        {options.map(({ label, description }, option) => (
          <label key={option} className="flex cursor-pointer gap-2.5 py-2 md:py-1">
            <input
              type={multiSelect ? "checkbox" : "radio"}
              name={`${group}-${index}`}
              className="mt-1 size-3.5 shrink-0 accent-action md:mt-0.75"
              checked={numbers.includes(option)}
              readOnly
              onClick={() => toggle(option)}
            />
            <span>
              {revealHidden(label)}
              {description && <span className="block text-muted text-xs">{revealHidden(description)}</span>}
            </span>
          </label>
        ))}
        <TextArea label="In your own words" rows={1} {...choices.written(index)} />
      </fieldset>
    );
  });
}
