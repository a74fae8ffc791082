// What `src/sight.rs` calls.

/** So that a part is ready by the time it is scrolled to. */
const MARGIN = "300px";

export function watchSight(element: Element, report: (inSight: boolean) => void): void {
  // A margin around the viewport would not reach into the answer's pane.
  const options = { root: element.closest(".report"), rootMargin: MARGIN };
  new IntersectionObserver((entries) => report(entries.at(-1)?.isIntersecting ?? false), options).observe(
    element,
  );
}
