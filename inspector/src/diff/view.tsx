// Diff: any two versions side by side, under the conflicts of a merge.
import { signal } from "@preact/signals";
import { useState } from "preact/hooks";

import { useAnswer } from "../api/use-answer";
import { visit } from "../entities/selection";
import { summaryOf } from "../history/commits";
import {
  complain,
  edit,
  heads,
  isTrusted,
  mayEdit,
  past,
  revision,
  status,
} from "../shell/session";
import { IconButton } from "../ui/controls";
import { Dialog } from "../ui/dialog";
import { Comparison } from "./changes";
import { Conflicts, forgetResolved } from "./conflicts";

/** Versions as the routes name them, with what the page calls each. */
type Versions = Map<string, string>;

const chosen = signal<[string, string]>();
const keptCount = signal(0);

function useVersions(): { versions: Versions; kept: string[] } | undefined {
  const kept = useAnswer("versions", {}, keptCount.value).answer?.versions.map(({ name }) => name);
  const log = useAnswer("history", heads.value ? { limit: 200 } : null, heads.value).answer;
  if (!kept) return undefined;
  const versions: Versions = new Map([
    ["now", "Now"],
    ["baseline", status.value?.saves ? "Last saved" : "When first compared"],
    ...kept.map((name) => [name, name] as const),
    ...(log?.changes ?? []).map((commit) => [`change:${commit.id}`, summaryOf(commit)] as const),
  ]);
  return { versions, kept };
}

interface PickerProps {
  label: string;
  versions: Versions;
  value: string;
  onChange: (version: string) => void;
}

function Picker({ label, versions, value, onChange }: PickerProps) {
  return (
    <label class="stacked">
      {label}
      <select value={value} onChange={(event) => onChange(event.currentTarget.value)}>
        {[...versions].map(([version, name]) => (
          <option key={version} value={version}>
            {name}
          </option>
        ))}
      </select>
    </label>
  );
}

function MergeDialog({
  versions,
  kept,
  onClose,
}: {
  versions: Versions;
  kept: string[];
  onClose: () => void;
}) {
  const [first = "baseline", second, third] = kept;
  const [sides, setSides] = useState(
    second && third
      ? { base: first, ours: second, theirs: third }
      : { base: "baseline", ours: "now", theirs: first },
  );
  async function merge() {
    await edit("merge", sides);
    forgetResolved();
    chosen.value = [sides.base, "now"];
  }
  return (
    <Dialog
      title="Merge"
      onClose={onClose}
      onSubmit={merge}
      buttons={<button class="primary">Merge</button>}
    >
      <p>What ours and theirs each changed since the base replaces the world, as one undo step.</p>
      {(["base", "ours", "theirs"] as const).map((side) => (
        <Picker
          key={side}
          label={side.charAt(0).toUpperCase() + side.slice(1)}
          versions={versions}
          value={sides[side]}
          onChange={(version) => setSides({ ...sides, [side]: version })}
        />
      ))}
    </Dialog>
  );
}

async function keep(versions: Versions) {
  let number = 1;
  while (versions.has(`Kept ${number}`)) number++;
  await edit("keep", { name: `Kept ${number}` });
  keptCount.value++;
  chosen.value = [`Kept ${number}`, "now"];
}

export function DiffView() {
  const known = useVersions();
  const [isMerging, setMerging] = useState(false);
  if (!known) return null;
  const { versions, kept } = known;
  const first = kept.length === 1 || status.value?.merging ? kept[0] : undefined;
  const [before, after] = chosen.value ?? [first ?? "baseline", "now"];
  const choose = (...pair: [string, string]) => (chosen.value = pair);
  const follows = [before, after].some((version) => version === "now" || version === "baseline");
  return (
    <div class="page">
      <Conflicts />
      <section aria-label="Comparison">
        <div class="pickers">
          <Picker
            label="Before"
            versions={versions}
            value={before}
            onChange={(v) => choose(v, after)}
          />
          <IconButton icon="swap" label="Swap sides" onClick={() => choose(after, before)} />
          <Picker
            label="After"
            versions={versions}
            value={after}
            onChange={(v) => choose(before, v)}
          />
          <span class="grow" />
          {isTrusted.value && (
            <button
              title="Remember the world as it is now, to compare with later"
              onClick={() => void keep(versions).catch(complain)}
            >
              Keep this version
            </button>
          )}
          {mayEdit.value && <button onClick={() => setMerging(true)}>Merge…</button>}
        </div>
        <Comparison
          key={`${before} ${after}`}
          before={before}
          after={after}
          names={[versions.get(before) ?? before, versions.get(after) ?? after]}
          freshness={follows && `${revision.value} ${status.value?.baseline ?? ""}`}
          onVisit={({ id }) => {
            const label = versions.get(after) ?? after;
            past.value = after === "now" ? undefined : { version: after, label };
            visit(`#${id}`);
          }}
        />
      </section>
      {isMerging && <MergeDialog {...known} onClose={() => setMerging(false)} />}
    </div>
  );
}
