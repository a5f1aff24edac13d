import { patternOf } from "./excerpt";

/**
 * Marks the terms in an element as it is drawn, and brings the longest into view.
 * It returns a function that takes the marks away.
 */
export function highlight(element: HTMLElement, terms: string[]) {
  if (terms.length === 0 || !("highlights" in CSS)) return;
  const patterns = terms.toSorted((a, b) => b.length - a.length).map((term) => patternOf([term]));
  let shown = false;
  const mark = () => {
    const ranges = patterns.flatMap((pattern) => rangesOf(element, pattern));
    CSS.highlights.set("found", new Highlight(...ranges));
    if (shown || !ranges[0]) return;
    shown = true;
    reveal(ranges[0]);
  };
  const observer = new MutationObserver(mark);
  observer.observe(element, { childList: true, subtree: true });
  const timer = setTimeout(mark, 100); // The steps around it have their heights by then.
  return () => {
    clearTimeout(timer);
    observer.disconnect();
    CSS.highlights.delete("found");
  };
}

function rangesOf(element: HTMLElement, pattern: RegExp) {
  const ranges: Range[] = [];
  const walker = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
  while (walker.nextNode() && ranges.length < 500) {
    for (const found of (walker.currentNode.textContent ?? "").matchAll(pattern)) {
      const range = new Range();
      range.setStart(walker.currentNode, found.index);
      range.setEnd(walker.currentNode, found.index + found[0].length);
      if (ranges.push(range) >= 500) break;
    }
  }
  return ranges;
}

/** Scrolls each box around the range in which it is out of sight. */
function reveal(range: Range) {
  for (let box = range.startContainer.parentElement; box; box = box.parentElement) {
    if (getComputedStyle(box).overflowY !== "auto") continue;
    const [inner, outer] = [range.getBoundingClientRect(), box.getBoundingClientRect()];
    if (inner.top < outer.top || inner.bottom > outer.bottom) box.scrollTop += inner.top - outer.top - outer.height / 2;
  }
}
