// The playground's history: the versions that led to harbour.flecs, with a fork and its merge.
import latest from "./harbour.flecs?raw";

type Reversal = [RegExp | string, string];

const withoutTrawler: Reversal = [/\n {2}trawler[^]*?\n {2}\}\n/, ""];
const withoutCargo: Reversal = [/ {4}Cargo: \{goods: "timber".*\n/, ""];
const dimLamp: Reversal = ["{White, 0.9}", "{Amber, 0.4}"];
const slowFerry: Reversal = ["Helm: {12.5", "Helm: {8"];
const farFerry: Reversal = ["Position: {4, 10}", "Position: {40, 22}"];

const before = (...reversals: Reversal[]) =>
  reversals.reduce((code, [now, then]) => code.replace(now, then), latest);

/** Each follows the change that is `back` places before it, or with zero all that are. */
export const sampleHistory = [
  {
    message: "Lay out the harbour",
    back: 0,
    code: before(withoutTrawler, withoutCargo, dimLamp, slowFerry, farFerry),
  },
  {
    message: "Bring the ferry in",
    back: 1,
    code: before(withoutTrawler, withoutCargo, dimLamp, slowFerry),
  },
  {
    message: "Load the ferry with timber",
    back: 1,
    code: before(withoutTrawler, dimLamp, slowFerry),
  },
  { message: "Add a trawler", back: 2, code: before(withoutCargo, dimLamp, slowFerry) },
  { message: "Brighten the lighthouse", back: 1, code: before(withoutCargo, slowFerry) },
  { message: "Speed up the ferry", back: 0, code: latest },
];
