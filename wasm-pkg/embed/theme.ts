// Tells a light page from a dark one by the colour of its text, which every site's own switch changes.

let canvas: OffscreenCanvasRenderingContext2D | null | undefined;

/** A computed colour can be in any colour space, so a canvas converts it. */
function isLight(colour: string): boolean {
  canvas ??= new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true });
  if (!canvas) return false;
  canvas.clearRect(0, 0, 1, 1);
  canvas.fillStyle = colour;
  canvas.fillRect(0, 0, 1, 1);
  const [red = 0, green = 0, blue = 0] = canvas.getImageData(0, 0, 1, 1).data;
  return 0.3 * red + 0.59 * green + 0.11 * blue > 140;
}

export function themeAround(host: Element): "light" | "dark" {
  return isLight(getComputedStyle(host).color) ? "dark" : "light";
}

/** An invisible child for the shadow root. It inherits the colour, and has a transition to tell of a change. */
export function themeProbe(onChange: () => void): HTMLElement {
  const probe = document.createElement("span");
  probe.className = "probe";
  probe.addEventListener("transitionend", onChange);
  // There is no transition while the demo is in a hidden tab.
  new ResizeObserver(onChange).observe(probe);
  return probe;
}
