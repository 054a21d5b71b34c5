/-! The canonical order of a set of changes, which is the same however they arrived. -/

namespace Cairn.Order

variable {Change : Type} (key : Change → Nat)

/-- Files a change that has arrived. One that is there already changes nothing. -/
def receive (change : Change) : List Change → List Change
  | [] => [change]
  | next :: rest =>
    if key change < key next then change :: next :: rest
    else if key change = key next then next :: rest
    else next :: receive change rest

/-- What a replica holds after these arrivals, of which the latest is first. -/
def canonical (arrivals : List Change) : List Change := arrivals.foldr (receive key) []

/-- No two different changes have one key. A key ends in the change's SHA-256 hash. -/
def KeysIdentify (changes : List Change) : Prop :=
  ∀ a ∈ changes, ∀ b ∈ changes, key a = key b → a = b

abbrev Ascending (changes : List Change) : Prop := changes.Pairwise (key · < key ·)

variable {key}

theorem of_mem_receive {change found : Change} {held : List Change} :
    found ∈ receive key change held → found = change ∨ found ∈ held := by
  induction held <;> grind [receive]

theorem mem_receive {change found : Change} {held : List Change}
    (identified : ∀ other ∈ held, key change = key other → change = other) :
    found ∈ receive key change held ↔ found = change ∨ found ∈ held := by
  induction held <;> grind [receive]

theorem receive_ascending (change : Change) {held : List Change} (sorted : Ascending key held) :
    Ascending key (receive key change held) := by
  induction held with
  | nil => simp [receive]
  | cons next rest ih =>
    have ⟨first, later⟩ := List.pairwise_cons.mp sorted
    unfold receive
    split
    · exact List.pairwise_cons.mpr ⟨by grind, sorted⟩
    split
    · exact sorted
    · refine List.pairwise_cons.mpr ⟨fun found mem => ?_, ih later⟩
      cases of_mem_receive mem <;> grind

theorem canonical_ascending : ∀ arrivals : List Change, Ascending key (canonical key arrivals)
  | [] => .nil
  | change :: earlier => receive_ascending change (canonical_ascending earlier)

/-- Every change that arrived is held, and nothing else. -/
theorem mem_canonical {arrivals : List Change} (identified : KeysIdentify key arrivals)
    (found : Change) : found ∈ canonical key arrivals ↔ found ∈ arrivals := by
  induction arrivals generalizing found with
  | nil => simp [canonical]
  | cons change earlier ih =>
    have ih := ih fun a ha b hb => identified a (.tail _ ha) b (.tail _ hb)
    show found ∈ receive key change (canonical key earlier) ↔ _
    rw [mem_receive, ih, List.mem_cons]
    exact fun other mem => identified change (.head _) other (.tail _ ((ih other).mp mem))

theorem ascending_unique : ∀ {one two : List Change}, Ascending key one → Ascending key two →
    (∀ change, change ∈ one ↔ change ∈ two) → one = two
  | [], [], _, _, _ => rfl
  | [], b :: _, _, _, same => by simpa using same b
  | a :: _, [], _, _, same => by simpa using same a
  | a :: as, b :: bs, .cons leastA sortedA, .cons leastB sortedB, same => by
    have heads : a = b := by
      have := same a
      have := same b
      grind
    have tails : as = bs := ascending_unique sortedA sortedB fun change => by
      have := same change
      grind
    rw [heads, tails]

/-- Neither the order of arrival nor a repeat matters. -/
theorem canonical_of_set {one two : List Change} (identified : KeysIdentify key one)
    (same : ∀ change, change ∈ one ↔ change ∈ two) : canonical key one = canonical key two := by
  have identified' : KeysIdentify key two := fun a ha b hb =>
    identified a ((same a).mpr ha) b ((same b).mpr hb)
  refine ascending_unique (canonical_ascending one) (canonical_ascending two) fun change => ?_
  rw [mem_canonical identified, mem_canonical identified', same]

end Cairn.Order
