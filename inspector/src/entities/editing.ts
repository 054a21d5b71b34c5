// What the editors within one component's card share.
import { createContext } from "preact";
import { useContext } from "preact/hooks";

import type { Layout, Member, Steps, Value } from "../api/types";

export interface Editing {
  readOnly: boolean;
  /** Shows its own failure, and that of `value` if it is a function that throws. */
  set(at: Steps, value: Value | (() => Value), gesture?: number): Promise<void>;
  /** Absent where there is no history. */
  blame?: (member: string) => void;
  /** The prefab whose value this component overrides. */
  base?: string;
}

export const EditingContext = createContext<Editing>({
  readOnly: true,
  set: () => Promise.resolve(),
});

export const useEditing = () => useContext(EditingContext);

/** One value within a component. */
export interface Slot {
  layout: Layout;
  value: Value;
  at: Steps;
  /** As a diff spells it: "route[2].x". */
  path: string;
  /** The member whose unit and rules hold for it. */
  member?: Member;
  /** What the overridden prefab has in the same place. */
  baseValue?: Value;
}
