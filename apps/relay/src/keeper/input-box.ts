/** Finds the box that an agent's CLI takes messages in: rows between two borders, with the cursor among them. */
import type { IBuffer, IBufferLine } from "@xterm/headless";

export interface InputBox {
  /** What each row holds, without the dim hint that an empty box may show. */
  rows: string[];
  /** The row under the box. */
  footer: string;
}

function withoutHint(line: IBufferLine): string {
  let text = "";
  for (let column = 0; column < line.length; column++) {
    const cell = line.getCell(column);
    // A cursor that the program draws itself takes the dimness from a hint's first letter.
    const isHint = cell?.isDim() || (cell?.isInverse() && line.getCell(column + 1)?.isDim());
    if (!isHint && cell?.getWidth()) text += cell.getChars() || " ";
  }
  return text.trimEnd();
}

export function findInputBox(buffer: IBuffer, border: string): InputBox | undefined {
  const lineAt = (row: number): IBufferLine | undefined => buffer.getLine(buffer.baseY + row);
  const lines = Array.from({ length: buffer.length - buffer.baseY }, (_, row) => lineAt(row) ?? []).flat();
  const isBorder = lines.map((line) => line.translateToString(false, 0, border.length) === border);
  const top = isBorder.lastIndexOf(true, buffer.cursorY);
  const bottom = isBorder.indexOf(true, buffer.cursorY);
  if (top < 0 || bottom <= top) return undefined;
  return {
    rows: lines.slice(top + 1, bottom).map(withoutHint),
    footer: lines[bottom + 1]?.translateToString(true) ?? "",
  };
}
