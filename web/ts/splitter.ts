// The handle between the editor and the answer, which lie side by side or, on a phone, stacked.

const [LEAST, MOST, STEP] = [10, 80, 5];
const STEPS: Record<string, number> = { ArrowLeft: -STEP, ArrowUp: -STEP, ArrowRight: STEP, ArrowDown: STEP };

export function makeSplitter(handle: HTMLElement): void {
  const main = handle.parentElement;
  const editor = handle.previousElementSibling;
  if (!main || !editor) return;
  const isStacked = () => handle.offsetWidth > handle.offsetHeight;
  /** How far along `main` a point lies, in percent. */
  const share = (x: number, y: number) => {
    const { left, top, width, height } = main.getBoundingClientRect();
    return 100 * (isStacked() ? (y - top) / height : (x - left) / width);
  };
  const current = () => {
    const { right, bottom } = editor.getBoundingClientRect();
    return Math.round(share(right, bottom));
  };
  const move = (percent: number) => {
    const bounded = Math.min(MOST, Math.max(LEAST, percent));
    main.style.setProperty(isStacked() ? "--editor-height" : "--editor-width", `${bounded}%`);
  };

  Object.assign(handle, {
    role: "separator",
    tabIndex: 0,
    ariaLabel: "Size of the editor",
    ariaValueMin: LEAST,
    ariaValueMax: MOST,
  });
  new ResizeObserver(() => {
    Object.assign(handle, {
      ariaOrientation: isStacked() ? "horizontal" : "vertical",
      ariaValueNow: current(),
    });
  }).observe(editor);

  handle.addEventListener("pointerdown", (event) => {
    event.preventDefault();
    handle.setPointerCapture(event.pointerId);
  });
  handle.addEventListener("pointermove", ({ pointerId, clientX, clientY }) => {
    if (handle.hasPointerCapture(pointerId)) move(share(clientX, clientY));
  });
  handle.addEventListener("keydown", (event) => {
    const step = STEPS[event.key];
    if (!step) return;
    event.preventDefault();
    move(current() + step);
  });
}
