import { use, useEffect, useLayoutEffect, useRef, useState, type ReactNode } from "react";
import { ViewContext } from "./context";

interface Props {
  /** Its height until it has been drawn. */
  estimate: number;
  /** It starts out drawn. */
  eager: boolean;
  draw: () => ReactNode;
}

/** Draws a part of a file only while it is near the screen, and otherwise keeps its room. */
export function Nearby({ estimate, eager, draw }: Props) {
  const { scroller } = use(ViewContext);
  const box = useRef<HTMLDivElement>(null);
  const [isNear, setNear] = useState(eager);
  const [measured, setMeasured] = useState<number>();
  const height = measured ?? estimate;

  useEffect(() => {
    const observer = new IntersectionObserver(
      (entries) => {
        const entry = entries.at(-1);
        if (!entry) return;
        if (!entry.isIntersecting && entry.target.firstChild) setMeasured(entry.boundingClientRect.height);
        setNear(entry.isIntersecting);
      },
      { root: scroller.current, rootMargin: "600px 0px" },
    );
    if (box.current) observer.observe(box.current);
    return () => observer.disconnect();
  }, [scroller]);

  // Lines that wrap are taller than was thought. Above the screen, that must not move what is on it.
  const wasNear = useRef(isNear);
  useLayoutEffect(() => {
    const hasAppeared = isNear && !wasNear.current;
    wasNear.current = isNear;
    if (!hasAppeared || !box.current || !scroller.current) return;
    const { top, height: drawn } = box.current.getBoundingClientRect();
    const screenTop = scroller.current.getBoundingClientRect().top;
    const fileBottom = box.current.closest("section")?.getBoundingClientRect().bottom ?? 0;
    // The list does the same for a file that is above the screen as a whole.
    if (top + height <= screenTop && fileBottom > screenTop && drawn !== height) {
      scroller.current.scrollBy(0, drawn - height);
    }
  }, [isNear, height, scroller]);

  return (
    <div ref={box} style={isNear ? undefined : { height }}>
      {isNear && draw()}
    </div>
  );
}
