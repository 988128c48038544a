/** Quotes the words of a line that the user is to paste into a shell. */
const NEEDS_NO_QUOTES = /^[\w@+=:./-]+$/;

function quote(word: string, apostrophe: string): string {
  return NEEDS_NO_QUOTES.test(word) ? word : `'${word.replaceAll("'", apostrophe)}'`;
}

export function posixQuoted(word: string): string {
  return quote(word, "'\\''");
}

/** For the user's own shell: PowerShell on Windows. */
export function quoted(word: string): string {
  return process.platform === "win32" ? quote(word, "''") : posixQuoted(word);
}
