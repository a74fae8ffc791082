/** `../build.ts` makes it. */
declare module "dryfit:packed" {
  type Load = () => Promise<{ default: string }>;
  /** The WebAssembly, gzipped, in base64. */
  export const module: Load;
  export const catalogs: Record<string, Load>;
}

/** `../embed/styles/index.css`, bundled. */
declare module "dryfit:styles" {
  const styles: string;
  export default styles;
}
