// An actor's Ed25519 key. No other file names libsodium.
import type Sodium from "libsodium-wrappers";

import { CairnError } from "../errors.js";
import { bytesOf } from "../module.js";
import type { Answers } from "./questions.js";

/** An Ed25519 public key as 64 hexadecimal digits, or any such digits where nothing is signed. */
export type Actor = string;

const SEED_SIZE = 32;
const NOTHING = new Uint8Array();

export function toHex(bytes: Uint8Array): string {
  return Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");
}

/** It signs and verifies. Nothing gives out its secret, so keep the seed to have the key again. */
export class Key {
  readonly actor: Actor;
  /** @internal */
  readonly answers: Answers;

  private constructor(sodium: typeof Sodium, seed: Uint8Array) {
    const { publicKey, privateKey } = sodium.crypto_sign_seed_keypair(seed);
    this.actor = toHex(publicKey);
    this.answers = {
      sign: ([message = NOTHING]) => sodium.crypto_sign_detached(message, privateKey),
      verify: ([signer = NOTHING, message = NOTHING, signature = NOTHING]) =>
        sodium.crypto_sign_verify_detached(signature, message, signer),
    };
  }

  /** 32 random bytes, which are the whole secret of a key. */
  static newSeed(): Uint8Array {
    return crypto.getRandomValues(new Uint8Array(SEED_SIZE));
  }

  /** The key of a seed, or a new one. The first call loads libsodium. */
  static async open(seed: Uint8Array = Key.newSeed()): Promise<Key> {
    if (!ArrayBuffer.isView(seed) || seed.byteLength !== SEED_SIZE) {
      throw new CairnError("argument", `a seed has ${SEED_SIZE} bytes`);
    }
    const { default: sodium } = await import("libsodium-wrappers");
    await sodium.ready;
    return new Key(sodium, bytesOf(seed));
  }
}
