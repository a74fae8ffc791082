import highlight from "@11ty/eleventy-plugin-syntaxhighlight";

/** @param {{ addPlugin(plugin: unknown): void, addGlobalData(name: string, value: unknown): void }} eleventy */
export default function configure(eleventy) {
  eleventy.addPlugin(highlight);
  eleventy.addGlobalData("dryfit", process.env.DRYFIT_URL);
}
