import { useEffect, useEffectEvent, useLayoutEffect, useMemo, useRef, useState, type UIEvent } from "react";
import { lastPage, pageBefore, pageWeight, rowsFrom, weightOf, type Source } from "./rows";
import { setScrolled, viewOf } from "./views";

/** Earlier rows are added once the top is this near, in pixels. */
const nearTop = 400;

/** Returns the rows to draw, and the props of the element that scrolls them. It starts where the chat was left. */
export function useRows(sessionId: string, source: Source) {
  const [left] = useState(() => viewOf(sessionId).scrolled);
  const [first, setFirst] = useState(() => left?.first ?? lastPage(source));
  const [atEnd, setAtEnd] = useState(!left);
  // Until its position is restored, the viewport must not follow the end.
  const [restoring, setRestoring] = useState(!!left);
  const viewport = useRef<HTMLDivElement>(null);
  const lastTop = useRef(0);
  const rows = useMemo(() => rowsFrom(source, first), [source, first]);
  const hasEarlier = first.message > 0 || first.row > 0;
  const showEarlier = () => setFirst(pageBefore(source, first));

  useLayoutEffect(() => {
    if (viewport.current) viewport.current.scrollTop = left?.top ?? viewport.current.scrollHeight;
  }, [left]);

  // A page may not fill a tall window, which then can't be scrolled up.
  const fill = useEffectEvent(() => {
    const isFilled = !!viewport.current && viewport.current.scrollHeight > viewport.current.clientHeight;
    if (hasEarlier && !isFilled) showEarlier();
  });
  useEffect(() => {
    const frame = requestAnimationFrame(fill);
    return () => cancelAnimationFrame(frame);
  }, [first]);

  // Rows that have streamed far out of sight leave the page. So do those of a snapshot that was replaced.
  const weight = rows.reduce((sum, row) => sum + weightOf(row), 0);
  if ((atEnd && weight > 4 * pageWeight) || (hasEarlier && rows.length === 0)) {
    const start = pageBefore(source, lastPage(source));
    if (start.message !== first.message || start.row !== first.row) setFirst(start);
  }

  function onScroll({ currentTarget: { scrollTop, scrollHeight, clientHeight } }: UIEvent) {
    const reachedEnd = scrollHeight - scrollTop - clientHeight < 4;
    const wentUp = scrollTop < lastTop.current;
    // Text that streams in moves the end away for a moment, which is not the user leaving it.
    const follows = reachedEnd || (atEnd && !wentUp);
    lastTop.current = scrollTop;
    setAtEnd(follows);
    setRestoring(false);
    setScrolled(sessionId, follows ? undefined : { first, top: scrollTop });
    if (hasEarlier && !follows && scrollTop < nearTop) showEarlier();
  }

  const viewportProps = { ref: viewport, onScroll, autoScroll: !restoring, scrollToBottomOnInitialize: !left };
  return { rows, hasEarlier, showEarlier, viewportProps };
}
