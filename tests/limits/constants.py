"""The limits that no probe reaches, and where the source states each."""

import re
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]

CONSTANTS = {
    "Entries in one index, such as a world's ids or a store's blocks": ("src/base/index.c", "MAX_ITEMS"),
    "What a listener has not read": ("src/net/gate.h", "CAIRN_GATE_MAX_BACKLOG"),
    "Peers that a listener knows": ("src/net/client/listener.c", "MAX_PEERS"),
    "The heads and records that one sync reads": ("src/net/s3/fetch.c", "MAX_SURVEY_SIZE"),
    "A file that the page gives to a blob": ("inspector/src/entities/scalars.tsx", "LARGEST_FILE"),
    "A pack from a server, in TypeScript": ("js/src/sync/packs.ts", "MAX_PACK_SIZE"),
}


def value_of(file, name):
    """It is a number N, N << K or N * 2 ** K, perhaps with a cast."""
    source = (ROOT / file).read_text(encoding="utf-8")
    found = re.search(rf"\b{name} (?:= )?(?:\(\(\w+\))?(\d+)(?: (?:<<|\* 2 \*\*) (\d+))?\)?(?:[,;\n]| /\*)", source)
    return int(found[1]) << int(found[2] or 0)
