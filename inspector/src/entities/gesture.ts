// A run of values that is one undo step: a drag, or a key that is held.
import type { Value } from "../api/types";
import { complain, edit } from "../shell/session";

export interface Gesture {
  /** A value that comes while another is on its way replaces any that is waiting. */
  move(value: Value): void;
  end(discard?: boolean): Promise<void>;
}

export function startGesture(set: (value: Value, gesture: number) => Promise<unknown>): Gesture {
  // Two pages on one world must not share a number.
  const number = 1 + Math.floor(Math.random() * 2 ** 40);
  let waiting: { value: Value } | undefined;
  let sending: Promise<void> | undefined;

  async function send() {
    while (waiting) {
      const { value } = waiting;
      waiting = undefined;
      await set(value, number);
    }
    sending = undefined;
  }

  return {
    move(value) {
      waiting = { value };
      sending ??= send();
    },
    async end(discard) {
      await sending;
      await edit("release", { discard }).catch(complain);
    },
  };
}
