/** Spells out the characters of code and of file names that a reader would take for others. */

/** The Cyrillic and Greek letters that are drawn like Latin ones. */
const TWINS =
  "\u0430\u0435\u043e\u0440\u0441\u0443\u0445\u0455\u0456\u0458\u04bb\u0501\u051b\u051d\u0405\u0406\u0408\u0410\u0412\u0415\u041a\u041c\u041d\u041e\u0420\u0421\u0422\u0425\u0391\u0392\u0395\u0396\u0397\u0399\u039a\u039c\u039d\u039f\u03a1\u03a4\u03a5\u03a7\u03bd\u03bf";
const TWIN = new RegExp(`[${TWINS}]`, "g");
const PASSES_FOR_LATIN = new RegExp(`^[A-Za-z${TWINS}]+$`);
/** Spaces other than the plain one, and what is drawn like a slash, a hyphen, a full stop, a semicolon or a K. */
const STAND_IN = /[^\P{Space_Separator} ]|[\u2044\u2215\u29f8\u2010\u2011\u2024\u037e\u212a\u2800]/gu;

type Spell = (hexadecimal: string) => string;

export function spellEach(text: string, spell: Spell): string {
  return [...text].map((character) => spell((character.codePointAt(0) ?? 0).toString(16))).join("");
}

/** A word of prose may consist of such letters alone, so outside names it counts only if it has a Latin letter too. */
export function spellOutLookAlikes(text: string, spell: Spell, { isName = false }: { isName?: boolean } = {}): string {
  if (!/\P{ASCII}/u.test(text)) return text;
  const spelled = (found: string): string => spellEach(found, spell);
  return text
    .replace(/\p{Letter}+/gu, (word) =>
      PASSES_FOR_LATIN.test(word) && (isName || /[a-z]/i.test(word)) ? word.replace(TWIN, spelled) : word,
    )
    .replace(STAND_IN, spelled)
    .replace(/(\P{Mark})(\p{Mark}+)/gu, (all, letter: string, marks: string) =>
      // The same letter can also be written as one character.
      all === all.normalize("NFC") ? all : letter + spelled(marks),
    );
}
