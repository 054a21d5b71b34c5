// How a change is spelled.
import type { Commit } from "../api/types";

export function summaryOf({ message }: Commit): string {
  return message.trim().split("\n", 1)[0] || "(no message)";
}

/** A history that has no clock only counts, from zero. */
export function timeOf({ clock }: Commit): string {
  const date = new Date(clock);
  return date.getFullYear() > 1971
    ? date.toLocaleString("en-GB", { dateStyle: "medium", timeStyle: "short" })
    : "";
}
