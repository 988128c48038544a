/** Scrolls a list as a chat does: it follows its end until the reader leaves that, and holds still when earlier rows arrive. */
import { type RefObject, useEffect, useEffectEvent, useLayoutEffect, useRef, useState } from "react";

/** This near to the end counts as being there. */
const END_PIXELS = 32;
/** Earlier rows are asked for before the reader reaches the top. */
const TOP_PIXELS = 400;

export interface ChatScroll {
  /** For the element that scrolls, whose only child holds the rows. */
  frame: RefObject<HTMLDivElement | null>;
  isAtEnd: boolean;
  toEnd(): void;
  /** For just before a row opens, which should grow downwards from under the finger. */
  holdStill(): void;
}

/** `firstRow` names the first row. Safari has no scroll anchoring, so the frame must turn off that of other browsers. */
export function useChatScroll(firstRow: string | undefined, onNearTop: () => void): ChatScroll {
  const frame = useRef<HTMLDivElement>(null);
  const place = useRef({ follows: true, top: 0, height: 0 });
  const [isAtEnd, setAtEnd] = useState(true);
  const tellNearTop = useEffectEvent(onNearTop);

  useEffect(() => {
    const element = frame.current;
    if (!element?.firstElementChild) return undefined;
    const note = (): void => {
      const { scrollTop: top, scrollHeight: height, clientHeight } = element;
      // Rows may arrive between a scroll and its event, so only a move upwards ends the following.
      const follows = height - top - clientHeight <= END_PIXELS || (place.current.follows && top >= place.current.top);
      place.current = { follows, top, height };
      setAtEnd(follows);
    };
    const observer = new ResizeObserver(() => {
      if (place.current.follows) element.scrollTop = element.scrollHeight;
      note();
    });
    observer.observe(element);
    observer.observe(element.firstElementChild);
    const onScroll = (): void => {
      note();
      if (element.scrollTop < TOP_PIXELS && !place.current.follows) tellNearTop();
    };
    element.addEventListener("scroll", onScroll, { passive: true });
    return () => {
      observer.disconnect();
      element.removeEventListener("scroll", onScroll);
    };
  }, []);

  useLayoutEffect(() => {
    const element = frame.current;
    if (!element || firstRow === undefined) return;
    const { follows, height } = place.current;
    element.scrollTop += follows ? element.scrollHeight : element.scrollHeight - height;
    place.current = { follows, top: element.scrollTop, height: element.scrollHeight };
  }, [firstRow]);

  const [controls] = useState(() => ({
    toEnd(): void {
      place.current.follows = true;
      frame.current?.scrollTo({ top: frame.current.scrollHeight });
    },
    holdStill(): void {
      place.current.follows = false;
    },
  }));
  return { frame, isAtEnd, ...controls };
}
