// One demo's text and its answer. All the demos of a page take turns in one worker.

import styles from "dryfit:styles";
import { render } from "preact";
import { Client } from "../ts/client.ts";
import { encodeLink } from "../ts/link.ts";
import type { Request } from "../ts/protocol.ts";
import type { Diff, Fix, Options, Plan } from "../ts/types.ts";
import { Before } from "./before.ts";
import { Editor } from "./editor.ts";
import { readSettings, type Settings, type View } from "./settings.ts";
import { themeAround, themeProbe } from "./theme.ts";
import { findingsOf } from "./views/changes.tsx";
import { Demo } from "./views/demo.tsx";

/** This script is `embed/demo.js`. */
const SITE = new URL("..", import.meta.url);

const client = new Client(new URL("engine/worker.js", SITE));
const sheet = new CSSStyleSheet();
sheet.replaceSync(styles);
let sessions = 0;

/** All that an answer depends on. */
export interface Question {
  text: string;
  /** The earlier text, in a demo of a change. */
  before: string | undefined;
  options: Options;
}

export type Answer = { question: Question } & ({ plan: Plan; diff: Diff | undefined } | { error: Error });

export class Session {
  readonly editor: Editor;
  readonly site = SITE;
  /** Only in a demo of a change. */
  before: Before | undefined;
  settings: Settings;
  view: View;
  /** It stays while the next one is planned. */
  answer: Answer | undefined;
  /** Until the text changes again. */
  applied: Fix | undefined;
  /** To the playground, or why there is none. */
  link: string | Error = SITE.href;

  readonly #id = sessions++;
  readonly #host: HTMLElement;
  readonly #root: ShadowRoot;
  readonly #frame = document.createElement("div");
  #source: string | undefined;
  /** The source as the editor holds it, with its line endings. */
  #original = "";
  #question: Question | undefined;
  #listeners: ((answer: Answer) => void)[] = [];

  constructor(host: HTMLElement, root: ShadowRoot) {
    this.#host = host;
    this.#root = root;
    this.settings = readSettings(host);
    this.view = this.settings.view;
    this.editor = new Editor(root, "Manifests", () => {
      this.applied = undefined;
      this.plan();
    });
    this.#frame.className = "frame";
    // To the page's own shortcuts, a key typed in a shadow root looks like one typed nowhere.
    for (const type of ["keydown", "keypress", "keyup"] as const) {
      this.#frame.addEventListener(type, (event) => {
        const isTyped = event.key?.length === 1 && !event.ctrlKey && !event.metaKey;
        const inField = (event.target as Element).matches("input, select, .cm-content");
        if (event.defaultPrevented || (isTyped && inField)) event.stopPropagation();
      });
    }
    root.adoptedStyleSheets = [...root.adoptedStyleSheets.filter((other) => other !== sheet), sheet];
    root.replaceChildren(
      themeProbe(() => this.#followTheme()),
      this.#frame,
    );
  }

  get text(): string {
    return this.editor.text;
  }

  get isEdited(): boolean {
    return this.#question?.text !== this.#original;
  }

  get isStale(): boolean {
    return this.answer?.question !== this.#question;
  }

  /** Takes the page's YAML. The reader's edits stay if it is the same as before. */
  open(source: string, before: string | undefined, edited: string | undefined): void {
    if (before !== this.before?.source) {
      this.before = before === undefined ? undefined : new Before(this.#root, before);
    }
    if (source !== this.#source) {
      this.#source = source;
      this.applied = undefined;
      this.editor.open(source);
      this.#original = this.text;
    }
    if (edited !== undefined) this.editor.replace(edited);
    this.configure();
  }

  /** Reads the attributes again. */
  configure(): void {
    const old = this.settings;
    this.settings = readSettings(this.#host);
    if (this.settings.view !== old.view) this.view = this.settings.view;
    this.editor.setReadOnly(this.settings.readOnly);
    if (JSON.stringify(this.#present()) !== JSON.stringify(this.#question)) this.plan();
    else this.#markChanges();
    this.show();
  }

  replace(text: string): void {
    this.editor.replace(text);
  }

  reset(): void {
    if (this.isEdited) this.editor.replace(this.#original);
  }

  /** Only to the very text that the fix was planned for. */
  apply(fix: Fix): void {
    if (this.isStale) return;
    this.editor.apply(fix.edits);
    this.applied = fix;
    this.#draw();
    this.focus(".applied button");
  }

  undo(): void {
    this.editor.undo();
    this.focus(this.before ? "#panel" : "[role=tab][aria-selected=true]");
  }

  choose(view: View): void {
    this.view = view;
    this.#draw();
  }

  /** For when the control that had the focus has gone. */
  focus(selector: string): void {
    this.#frame.querySelector<HTMLElement>(selector)?.focus();
  }

  plan(): void {
    const question = this.#present();
    this.#question = question;
    this.#markChanges();
    const linked = encodeLink(question)
      .then((fragment) => SITE.href + fragment)
      .catch((error: Error) => error)
      .then((link) => {
        if (question !== this.#question) return;
        this.link = link;
        this.#draw();
      });
    const before =
      question.before === undefined ? undefined : [{ name: "before.yaml", text: question.before }];
    Promise.all([
      this.ask<Plan>(question, { kind: "plan" }),
      before && this.ask<Diff>(question, { kind: "diff", before }),
    ])
      .finally(() => linked)
      .then(
        ([plan, diff]) => plan && this.#settle({ question, plan, diff }),
        (error: Error) => this.#settle({ question, error }),
      );
    this.#draw();
  }

  /** Gives nothing if this demo has since asked for another report of that kind. */
  async ask<T>({ text, options }: Question, report: Request["report"]): Promise<T | undefined> {
    // An edit may take away the zone that `zone-down` names.
    const request = {
      sources: [{ name: "input.yaml", text }],
      options: { ...options, lenient: true },
      report,
    };
    const json = await client.ask(request, `${this.#id} ${report.kind}`);
    return json === undefined ? undefined : JSON.parse(json);
  }

  /** The plan for the present text, once there is one. */
  async settled(): Promise<Plan> {
    const answer =
      this.answer && !this.isStale
        ? this.answer
        : await new Promise<Answer>((resolve) => this.#listeners.push(resolve));
    if ("error" in answer) throw answer.error;
    return answer.plan;
  }

  show(): void {
    this.#followTheme();
    this.#draw();
  }

  hide(): void {
    render(null, this.#frame);
  }

  #present(): Question {
    return { text: this.text, before: this.before?.source, options: this.settings.options };
  }

  #markChanges(): void {
    this.editor.markLines(this.before?.compareWith(this.text) ?? [], "added");
  }

  #settle(answer: Answer): void {
    if (answer.question !== this.#question) return;
    this.answer = answer;
    if ("error" in answer) this.editor.mark([]);
    else this.editor.mark(answer.diff ? findingsOf(answer.diff) : answer.plan.findings);
    this.#draw();
    for (const listener of this.#listeners.splice(0)) listener(answer);
    if ("plan" in answer) {
      this.#host.dispatchEvent(new CustomEvent("dryfit-plan", { bubbles: true, detail: answer.plan }));
    }
  }

  #followTheme(): void {
    this.#frame.style.colorScheme = this.settings.theme ?? themeAround(this.#host);
  }

  #draw(): void {
    // The element has gone back to its children.
    if (!this.#frame.parentNode) return;
    const failed = this.answer && "error" in this.answer;
    this.#host.setAttribute("state", this.isStale ? "planning" : failed ? "failed" : "ready");
    if (this.#host.isConnected) render(<Demo session={this} />, this.#frame);
  }
}
