// Numbers as a person reads them, in the playground's way.

import type { PriceSource } from "../ts/types.ts";

export function number(value: number): string {
  return value.toLocaleString("en-US", { maximumFractionDigits: 1 });
}

/** `1 node`, `1,200 nodes`. */
export function count(value: number, noun: string): string {
  return `${number(value)} ${noun}${value === 1 ? "" : "s"}`;
}

/** `$0.0416`, `≈$1,204.50`, `3.20 CNY`. */
export function money(amount: number, currency: string, estimated: boolean): string {
  const digits = amount > 0 && amount < 1 ? 4 : 2;
  const figure = amount.toLocaleString("en-US", {
    minimumFractionDigits: digits,
    maximumFractionDigits: digits,
  });
  return `${estimated ? "≈" : ""}${currency === "USD" ? `$${figure}` : `${figure} ${currency}`}`;
}

export function price(amount: number | null, currency: string, source: PriceSource | null): string {
  return amount === null ? "" : money(amount, currency, source !== "listed");
}

const RESOURCES = new Map([
  ["cpu", "CPU"],
  ["nvidia.com/gpu", "GPU"],
  ["amd.com/gpu", "GPU"],
  ["ephemeral-storage", "storage"],
]);

export function resource(name: string): string {
  return RESOURCES.get(name) ?? lastPart(name);
}

/** `web` for `shop/web`. */
export function lastPart(path: string): string {
  return path.slice(path.lastIndexOf("/") + 1);
}
