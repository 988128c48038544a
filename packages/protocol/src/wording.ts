/** Small pieces of English that messages for people and for agents share. */

export function count(amount: number, noun: string): string {
  return `${amount.toLocaleString("en")} ${noun}${amount === 1 ? "" : "s"}`;
}

const MEGABYTE = 1024 * 1024;

export function formatSize(bytes: number): string {
  if (bytes < 1024) return `${bytes} bytes`;
  return bytes < MEGABYTE ? `${Math.round(bytes / 1024)} KB` : `${Math.ceil((10 * bytes) / MEGABYTE) / 10} MB`;
}

export function numbered(items: readonly string[]): string {
  return items.map((item, index) => `${index + 1}. ${item}`).join("\n");
}

/** The start of a text on one line, cut between characters. */
export function excerpt(value: string, limit: number): string {
  const characters = [...value.replace(/\s+/g, " ").trim()];
  return characters.length > limit ? `${characters.slice(0, limit - 1).join("")}…` : characters.join("");
}

/** No script puts more than 30 marks on a letter, and sorting a longer run takes quadratic time, so the rest are dropped. */
export function normalized(text: string, form: "NFC" | "NFKC"): string {
  return text
    .replace(/[\p{Mark}\p{Grapheme_Extend}]{31,}/gu, (marks) => [...marks].slice(0, 30).join(""))
    .normalize(form);
}

/** Joins the parts that are there, with a blank line between them. */
export function paragraphs(...parts: (string | false | null | undefined)[]): string {
  return parts.filter(Boolean).join("\n\n");
}

/** Spared: tabs, line ends, one emoji selector after an emoji or in a keycap, and a joiner between two emoji. */
const HIDDEN =
  /(?![\t\n]|\r\n|(?<=\p{Extended_Pictographic})\uFE0F|(?<=[\d#*])\uFE0F\u20E3|(?<=\p{Extended_Pictographic}(?:\uFE0F|\p{Emoji_Modifier})?)\u200D\p{Extended_Pictographic})[\p{Control}\p{Format}\p{Default_Ignorable_Code_Point}\u2028\u2029]/gu;

export function spellOutHidden(text: string, spell: (hexadecimal: string) => string): string {
  return text.replace(HIDDEN, (character) => spell((character.codePointAt(0) ?? 0).toString(16)));
}

const LISTED = 5;

/** The first few, and how many more there are. */
export function listSome(names: readonly string[]): string {
  const more = names.length - LISTED;
  return `${names.slice(0, LISTED).join(", ")}${more > 0 ? ` and ${more.toLocaleString("en")} more` : ""}`;
}
