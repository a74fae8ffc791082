// What `src/sight.rs` calls.

/** So that a part is ready by the time it is scrolled to. */
const MARGIN = "300px";

export function watchSight(element: Element, report: (inSight: boolean) => void): void {
  // `rootMargin` does not reach into a scrolling pane. A browser without `scrollMargin` starts later.
  const options = { rootMargin: MARGIN, scrollMargin: MARGIN };
  new IntersectionObserver((entries) => report(entries.at(-1)?.isIntersecting ?? false), options).observe(
    element,
  );
}
