// Files that are dropped or picked, read as the command line reads them.

const MOST_MEBIBYTES = 64;

const picker = Object.assign(document.createElement("input"), { type: "file", multiple: true });

export function pickFiles(): void {
  picker.click();
}

/** `receive` gets `[{ name, text }]` as JSON. If any file is bad, only `refuse` is called. */
export function onFiles(receive: (json: string) => void, refuse: (message: string) => void): void {
  const take = (list: FileList | null | undefined) => {
    const files = [...(list ?? [])];
    if (files.length === 0) return;
    readAll(files).then(
      (texts) => receive(JSON.stringify(texts)),
      (error: Error) => refuse(error.message),
    );
  };
  picker.addEventListener("change", () => {
    take(picker.files);
    // Or the same file could not be picked twice.
    picker.value = "";
  });

  const listen = (type: "dragover" | "dragleave" | "drop", then: (event: DragEvent) => void) => {
    const listener = (event: DragEvent) => {
      if (!event.dataTransfer?.types.includes("Files")) return;
      // The browser would leave the page for the file, and CodeMirror put it in the middle of a line.
      event.preventDefault();
      event.stopPropagation();
      then(event);
    };
    addEventListener(type, listener, { capture: true });
  };
  const show = (dropping: boolean) => document.body.classList.toggle("dropping", dropping);
  listen("dragover", () => show(true));
  listen("dragleave", (event) => show(event.relatedTarget !== null));
  listen("drop", (event) => {
    show(false);
    take(event.dataTransfer?.files);
  });
}

async function readAll(files: File[]): Promise<{ name: string; text: string }[]> {
  if (files.reduce((bytes, { size }) => bytes + size, 0) > MOST_MEBIBYTES * 2 ** 20) {
    throw new Error(`The page takes ${MOST_MEBIBYTES} MiB at a time; the command line reads more.`);
  }
  return Promise.all(
    files.map(async (file) => {
      const bytes = await file.arrayBuffer().catch(() => {
        throw new Error(`${file.name} cannot be read. If it is a folder, add the files in it.`);
      });
      return { name: file.name, text: decode(new Uint8Array(bytes), file.name) };
    }),
  );
}

/** UTF-8, the UTF-16 that `>` writes in Windows PowerShell, or Windows-1252. A byte-order mark goes. */
function decode(bytes: Uint8Array, name: string): string {
  const utf16 = { "255,254": "utf-16le", "254,255": "utf-16be" }[bytes.subarray(0, 2).join()];
  try {
    return new TextDecoder(utf16 ?? "utf-8", { fatal: true }).decode(bytes);
  } catch {
    if (utf16) throw new Error(`${name} is UTF-16, but damaged. Save it as UTF-8.`);
    const at = bytes.findIndex((byte) => byte < 0x20 && ![0x09, 0x0a, 0x0d, 0x1b].includes(byte));
    if (at < 0) return new TextDecoder("windows-1252").decode(bytes);
    const line = 1 + bytes.subarray(0, at).filter((byte) => byte === 0x0a).length;
    throw new Error(`${name}:${line}: this line is not text. Save the file as UTF-8.`);
  }
}
