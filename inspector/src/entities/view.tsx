// Entities: the tree, beside the chosen entity.
import { useAnswer } from "../api/use-answer";
import { mayEditShown } from "../shell/session";
import { IconButton, Switch } from "../ui/controls";
import { Icon } from "../ui/icons";
import { Detail } from "./detail";
import { create, focusTree, pane, search, searchBy, selected, sought } from "./selection";
import { Tree } from "./tree";

function Presets() {
  const presets = useAnswer("components", {}).answer?.presets;
  if (!presets?.length) return null;
  return (
    <div class="toolbar presets" role="group" aria-label="Presets">
      {presets.map((preset) => (
        <button key={preset} class="small" onClick={() => create(undefined, preset)}>
          <Icon name="plus" />
          {preset}
        </button>
      ))}
    </div>
  );
}

function setSearch(text: string) {
  search.value = text;
  // Clearing a search shows where the chosen result stands, if that part of the tree is open.
  if (!text) sought.value = selected.value;
}

export function EntitiesView() {
  const byName = searchBy.value === "name";
  return (
    <div class={`split entities shows-${pane.value}`}>
      <section class="side" aria-label="Entities">
        <div class="toolbar">
          <label class="search">
            <Icon name="search" />
            <input
              type="search"
              aria-label="Search"
              placeholder={byName ? "Name or #id" : "Light, !Prefab"}
              spellcheck={false}
              value={search.value}
              onInput={(event) => setSearch(event.currentTarget.value)}
              onKeyDown={({ key }) => (key === "ArrowDown" || key === "Enter") && focusTree()}
            />
          </label>
          <Switch
            label="Search by"
            options={[
              ["name", "Name"],
              ["query", "Query"],
            ]}
            value={searchBy.value}
            onChange={(by) => (searchBy.value = by)}
          />
          {mayEditShown.value && (
            <IconButton icon="plus" label="New entity" onClick={() => create()} />
          )}
        </div>
        {mayEditShown.value && <Presets />}
        <Tree />
      </section>
      <Detail />
    </div>
  );
}
