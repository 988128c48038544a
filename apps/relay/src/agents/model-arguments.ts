/** The arguments by which a CLI is told its model and effort. */
import type { ModelChoice } from "@handback/protocol/tasks/models";
import type { Adapter } from "./adapter.ts";
import { optionValues, withoutOptions } from "./read-modes.ts";

/** The user's arguments with the choice in place of their own, since some CLIs refuse an option that is given twice. */
export function withModel(
  { modelOptions }: Adapter,
  userArguments: string[],
  { model, effort }: ModelChoice,
): string[] {
  const replaced = [...(model ? modelOptions.model : []), ...(effort ? modelOptions.effort : [])];
  return [
    ...withoutOptions(userArguments, replaced),
    ...(model ? [modelOptions.model[0], model] : []),
    ...(effort ? modelOptions.effortArguments(effort) : []),
  ];
}

/** Those of the user's arguments that only choose a model or its effort. */
export function modelArguments({ modelOptions }: Adapter, userArguments: string[]): string[] {
  const { provider = [], model, effort } = modelOptions;
  return [...provider, ...model, ...effort].flatMap((option) =>
    optionValues(userArguments, option).flatMap((value) => (value.startsWith("-") ? [] : [option, value])),
  );
}
