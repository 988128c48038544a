/** Quotes a word in a line that the user is to paste into their shell: PowerShell on Windows. */
export function quoted(word: string): string {
  if (/^[\w@+=:./-]+$/.test(word)) return word;
  return `'${word.replaceAll("'", process.platform === "win32" ? "''" : "'\\''")}'`;
}
