/**
 * Lets a finger move through the scrollback, which xterm.js leaves to the wheel. At either end the page scrolls.
 * A full-screen program has no scrollback, so its computer is asked to scroll it.
 */
import type { Terminal } from "@xterm/xterm";

interface Scrolling {
  signal: AbortSignal;
  /** While it is, xterm.js reports the wheel to the program by itself. */
  isTyping(): boolean;
  /** Negative lines go back. */
  scrollProgram(lines: number): void;
}

export function enableScrolling(terminal: Terminal, element: HTMLElement, scrolling: Scrolling): void {
  const { signal, isTyping, scrollProgram } = scrolling;
  const scrollsItself = (): boolean =>
    terminal.buffer.active.type === "alternate" && terminal.modes.mouseTrackingMode !== "none";
  const lineHeight = (): number => (terminal.element?.clientHeight ?? 0) / terminal.rows || 1;
  let last = { x: 0, y: 0 };
  let wheelPixels = 0;

  function begin({ touches: [touch] }: TouchEvent): void {
    if (touch) last = { x: touch.clientX, y: touch.clientY };
  }

  function move(event: TouchEvent): void {
    const [touch, second] = event.touches;
    if (!touch || second || !event.cancelable) return;
    const pixels = last.y - touch.clientY;
    const { viewportY, baseY } = terminal.buffer.active;
    const hasMore = scrollsItself() || (pixels < 0 ? viewportY > 0 : viewportY < baseY);
    if (!hasMore || Math.abs(pixels) < Math.abs(last.x - touch.clientX)) return;
    event.preventDefault();
    const lines = Math.trunc(pixels / lineHeight());
    if (!scrollsItself()) terminal.scrollLines(lines);
    else if (lines !== 0) scrollProgram(lines);
    last = { x: touch.clientX, y: last.y - lines * lineHeight() };
  }

  element.addEventListener("touchstart", begin, { signal, passive: true });
  element.addEventListener("touchmove", move, { signal, passive: false });
  terminal.attachCustomWheelEventHandler(({ deltaY, deltaMode }) => {
    if (isTyping() || !scrollsItself()) return true;
    wheelPixels += deltaMode === WheelEvent.DOM_DELTA_PIXEL ? deltaY : deltaY * lineHeight();
    const lines = Math.trunc(wheelPixels / lineHeight());
    wheelPixels -= lines * lineHeight();
    if (lines !== 0) scrollProgram(lines);
    return false;
  });
}
