// `embed.js`: the `<dryfit-demo>` element. It stays small, and loads the rest when a demo comes into view.

import { download } from "../ts/downloads.ts";
import type { Plan } from "../ts/types.ts";
import type { Session } from "./session.tsx";
import { inlineBlocks, joined } from "./source.ts";

const OPTIONS = [
  ...["region", "karpenter-version", "corrected", "zone-down", "no-spot", "passes"],
  ...["packing", "max-node-cpu", "min-spot-types", "set"],
];
/** They say where the YAML comes from. */
const SOURCES = ["src", "diff", "diff-src"];

/** Only a classic script has one. In a module, `import` resolves against the script by itself. */
const script = (document.currentScript as HTMLScriptElement | null)?.src;
let failures = 0;

function loadCode(): Promise<typeof import("./session.tsx")> {
  // A browser remembers that an address failed.
  const path = `./embed/demo.js${failures ? `?attempt=${failures}` : ""}`;
  return import(script ? new URL(path, script).href : path).catch((cause: unknown) => {
    failures++;
    throw new Error("could not load embed/demo.js", { cause });
  });
}

async function fetchText(src: string): Promise<string> {
  const response = await download(src, document.baseURI);
  // Many hosts answer any path with their index page.
  if (response.headers.get("content-type")?.startsWith("text/html")) {
    throw new Error(`${src} is a web page, not YAML`);
  }
  return response.text();
}

const block = new CSSStyleSheet();
block.replaceSync(":host{display:block}:host([hidden]){display:none}");

export class DemoElement extends HTMLElement {
  static observedAttributes = [
    ...OPTIONS,
    ...SOURCES,
    "view",
    "readonly",
    "workload",
    "pool",
    "theme",
    "label",
  ];

  readonly #root = this.attachShadow({ mode: "open" });
  readonly #sight = new IntersectionObserver(
    (entries) => entries.some((entry) => entry.isIntersecting) && this.#start().catch(() => {}),
    { rootMargin: "200px" },
  );
  /** A single-page app may fill the same element with another page's YAML. */
  readonly #children = new MutationObserver(
    () => (this.hasAttribute("src") && !this.#hasInlineBefore) || this.#reload(),
  );
  #starting: Promise<Session> | undefined;
  #session: Session | undefined;
  /** Set before the demo has started. */
  #text: string | undefined;

  constructor() {
    super();
    this.#root.adoptedStyleSheets = [block];
    this.#root.append(document.createElement("slot"));
    // A script that ran before this one has made a plain property, which would hide the accessor.
    if (Object.hasOwn(this, "text")) {
      this.#text = this.text;
      Reflect.deleteProperty(this, "text");
    }
  }

  /** The YAML, with the reader's edits. */
  get text(): string {
    return this.#session?.text ?? this.#text ?? (this.hasAttribute("src") ? "" : this.#inlineText);
  }

  set text(text: string) {
    if (this.#session) this.#session.replace(text);
    else this.#text = text;
  }

  /** Starts the demo if need be, and gives the plan for its text. */
  async plan(): Promise<Plan> {
    return (await this.#start()).settled();
  }

  connectedCallback(): void {
    if (this.#session) this.#session.show();
    else if (!this.#starting) {
      this.setAttribute("state", "waiting");
      this.#sight.observe(this);
    }
  }

  disconnectedCallback(): void {
    this.#sight.disconnect();
    this.#session?.hide();
  }

  attributeChangedCallback(name: string, old: string | null, value: string | null): void {
    if (old === value) return;
    if (SOURCES.includes(name)) this.#reload();
    else this.#session?.configure();
  }

  #reload(): void {
    if (this.getAttribute("state") === "failed" || this.#starting) {
      this.#starting = undefined;
      this.#start().catch(() => {});
    }
  }

  #start(): Promise<Session> {
    if (this.#starting) return this.#starting;
    this.#sight.disconnect();
    this.setAttribute("state", "planning");
    const starting: Promise<Session> = Promise.all([loadCode(), this.#source()]).then(
      ([{ Session }, [text, before]]) => {
        if (this.#starting !== starting) return this.#start();
        this.#session ??= new Session(this, this.#root);
        this.#session.open(text, before, this.#text);
        this.#text = undefined;
        return this.#session;
      },
      (error: Error) => {
        if (this.#starting !== starting) return this.#start();
        this.#fail(error);
        throw error;
      },
    );
    this.#starting = starting;
    return starting;
  }

  /** Under `diff`, the first code block is the earlier text. */
  get #hasInlineBefore(): boolean {
    return this.hasAttribute("diff") && !this.hasAttribute("diff-src");
  }

  get #inlineText(): string {
    return joined(inlineBlocks(this).slice(this.#hasInlineBefore ? 1 : 0));
  }

  async #source(): Promise<[text: string, before: string | undefined]> {
    const [src, beforeSrc] = [this.getAttribute("src"), this.getAttribute("diff-src")];
    if (document.readyState === "loading") {
      await new Promise((parsed) => document.addEventListener("DOMContentLoaded", parsed, { once: true }));
    }
    this.#children.observe(this, { childList: true, characterData: true, subtree: true });
    const blocks = this.#hasInlineBefore ? inlineBlocks(this) : [];
    if (src === null && blocks.length === 1) throw new Error("diff needs two code blocks");
    if (src !== null && this.#hasInlineBefore && !this.querySelector("pre")) {
      throw new Error("diff with src needs the earlier text, in a code block or as diff-src");
    }
    return Promise.all([
      src === null ? this.#inlineText : fetchText(src),
      beforeSrc === null ? blocks[0] : fetchText(beforeSrc),
    ]);
  }

  /** Goes back to the children, as without JavaScript, and says why. */
  #fail({ message }: Error): void {
    this.#session?.hide();
    this.#session = this.#starting = undefined;
    const [notice, retry] = [document.createElement("p"), document.createElement("button")];
    notice.role = "alert";
    notice.append(`The demo did not start: ${message}. `, retry);
    retry.append("Try again");
    retry.onclick = () => this.#reload();
    this.#root.replaceChildren(document.createElement("slot"), notice);
    this.setAttribute("state", "failed");
  }
}

// A page may include the script twice.
if (!customElements.get("dryfit-demo")) customElements.define("dryfit-demo", DemoElement);
