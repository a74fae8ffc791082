/** `../build.ts` makes it. */
declare module "dryfit:packed" {
  type Load = () => Promise<{ default: string }>;
  interface Parts {
    bindings(): Promise<typeof import("../generated/dryfit.js")>;
    /** The WebAssembly, gzipped, in base64. */
    module: Load;
  }
  export const builds: Record<import("./builds.ts").Build, Parts>;
  export const catalogs: Record<string, Load>;
}

/** `../embed/styles/index.css`, bundled. */
declare module "dryfit:styles" {
  const styles: string;
  export default styles;
}
