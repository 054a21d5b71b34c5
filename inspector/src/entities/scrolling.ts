// Scrolling through more rows than a page could hold.
import { useLayoutEffect, useRef, useState } from "preact/hooks";

export const ROW_HEIGHT = 28;

/** Browsers cap an element's height. Past this, a pixel of the scroll bar stands for several. */
const TALLEST = 8_000_000;

/** So that the tree is where it was left when its view comes back. */
let lastScroll = 0;

export function useScrolling(count: number) {
  const ref = useRef<HTMLDivElement>(null);
  const [{ scroll, height }, setViewport] = useState({ scroll: 0, height: 0 });
  const full = count * ROW_HEIGHT;
  const extent = Math.min(full, TALLEST);
  const scale = full > extent ? (full - height) / (extent - height) : 1;
  const top = Math.max(0, Math.min(scroll * scale, full - height));

  function measure() {
    const element = ref.current;
    if (!element?.clientHeight) return;
    if (element.scrollHeight > element.clientHeight) lastScroll = element.scrollTop;
    setViewport({ scroll: element.scrollTop, height: element.clientHeight });
  }

  useLayoutEffect(() => {
    const observer = new ResizeObserver(measure);
    if (ref.current) observer.observe(ref.current);
    return () => observer.disconnect();
  }, []);
  useLayoutEffect(() => ref.current?.scrollTo(0, lastScroll), [count > 0]);

  /** Scrolls by as little as it takes, or to the middle for a row that is far off. */
  function show(index: number, isCentred = false) {
    const start = index * ROW_HEIGHT;
    if (start >= top && start + ROW_HEIGHT <= top + height) return;
    const least = start < top ? start : start + ROW_HEIGHT - height;
    const wanted = (isCentred ? start - height / 2 : least) / scale;
    ref.current?.scrollTo(0, start < top ? Math.floor(wanted) : Math.ceil(wanted));
    measure();
  }

  const first = Math.floor(top / ROW_HEIGHT);
  const end = Math.min(count, Math.ceil((top + height) / ROW_HEIGHT));
  return { ref, measure, show, extent, height, top, first, end };
}
