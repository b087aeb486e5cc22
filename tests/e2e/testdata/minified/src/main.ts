import * as Sentry from "@sentry/node";
import { applyCoupon, Cart } from "./price";
import { banner } from "./banner";

Sentry.init({ dsn: process.env.DSN, release: "shop@2" });
console.log(banner());
console.log(banner().length);
function parseZone(raw: string): string {
  return JSON.parse(raw).zone.name; // BUG3
}
const jobs = [() => applyCoupon({}, 500) + 1, () => new Cart({}).sumItems(), () => parseZone("{}").trim()];
for (const job of jobs) {
  try { console.log(job()); } catch (error) { Sentry.captureException(error); }
}
Sentry.flush(5000).then(() => 0);
