import Cairn.Counter
import Cairn.Moves
import Cairn.Order

/-! The state that a set of changes comes to: registers, counters, add-wins sets and parents.

Each register, counter, element of a set and entity has a number. At the start every value is zero,
every set is empty and every entity is at the top. -/

namespace Cairn.Fold

structure Change where
  /-- The clock, the actor and the hash, as one number. -/
  key : Nat
  /-- The keys of its ancestors. -/
  saw : List Nat
  writes : List (Nat × Nat)
  /-- Each counter that it edits, with its new value less its old one. -/
  counts : List (Nat × Int)
  adds : List Nat
  removes : List Nat
  moves : Moves.Table

structure Write where
  key : Nat
  register : Nat
  value : Nat

structure Add where
  key : Nat
  element : Nat

structure State where
  /-- Those that nothing has replaced, latest first. -/
  writes : List Write := []
  adds : List Add := []
  counters : List (Nat × Int) := []
  parents : Moves.Table := []

def State.values (state : State) (register : Nat) : List Nat :=
  (state.writes.filter (·.register == register)).map (·.value)

def State.live (state : State) (register : Nat) : Nat := (state.values register).headD 0

/-- Under `KeepBoth`. `LastWriter` has none. -/
def State.conflicts (state : State) (register : Nat) : List Nat :=
  ((state.values register).filter (· != state.live register)).eraseDups

def State.count (state : State) (counter : Nat) : Int := (state.counters.lookup counter).getD 0

def State.has (state : State) (element : Nat) : Bool := state.adds.any (·.element == element)

def Change.replaces (change : Change) (write : Write) : Bool :=
  change.saw.contains write.key && change.writes.any (·.1 == write.register)

def Change.takesBack (change : Change) (add : Add) : Bool :=
  change.saw.contains add.key && change.removes.contains add.element

variable (range : Counter.Range)

def step (state : State) (change : Change) : State where
  writes := change.writes.map (fun (register, value) => ⟨change.key, register, value⟩) ++
    state.writes.filter (!change.replaces ·)
  adds := change.adds.map (⟨change.key, ·⟩) ++ state.adds.filter (!change.takesBack ·)
  counters := change.counts.map (fun (counter, difference) =>
    (counter, (Counter.saturate range (state.count counter + difference)).live)) ++ state.counters
  parents := Moves.apply state.parents change.moves

def fold (arrivals : List Change) : State :=
  (Order.canonical Change.key arrivals).foldl (step range) {}

/-- The state is a function of the set of changes. -/
theorem of_set {one two : List Change} (identified : Order.KeysIdentify Change.key one)
    (same : ∀ change, change ∈ one ↔ change ∈ two) : fold range one = fold range two := by
  rw [fold, fold, Order.canonical_of_set identified same]

theorem no_cycle (arrivals : List Change) (entity : Nat) :
    ¬Moves.Above (fold range arrivals).parents.parents entity entity :=
  Moves.IsForest.no_cycle (entity := entity) <|
    List.foldlRecOn (motive := fun state : State => Moves.IsForest state.parents.parents) _ _
      Moves.empty_forest fun _ forest _ _ => Moves.apply_forest forest _

/-- What one change brings about, and none undoes, holds in the end. -/
theorem lasts {Holds : State → Prop} {arrivals : List Change} {author : Change}
    (identified : Order.KeysIdentify Change.key arrivals) (arrived : author ∈ arrivals)
    (made : ∀ state, Holds (step range state author))
    (kept : ∀ state, Holds state → ∀ change ∈ arrivals, Holds (step range state change)) :
    Holds (fold range arrivals) := by
  obtain ⟨earlier, later, split⟩ :=
    List.append_of_mem ((Order.mem_canonical identified author).mpr arrived)
  rw [fold, split, List.foldl_append, List.foldl_cons]
  refine List.foldlRecOn _ _ (made _) fun state holds change mem => kept state holds change ?_
  exact (Order.mem_canonical identified change).mp (by simp [split, mem])

/-- A write is live or a conflict, unless a change that saw it wrote the register again. -/
theorem write_stands {arrivals : List Change} {author : Change} {register value : Nat}
    (identified : Order.KeysIdentify Change.key arrivals) (arrived : author ∈ arrivals)
    (wrote : (register, value) ∈ author.writes)
    (unreplaced : ∀ change ∈ arrivals, !change.replaces ⟨author.key, register, value⟩) :
    (fold range arrivals).live register = value ∨
      value ∈ (fold range arrivals).conflicts register := by
  have stands : ⟨author.key, register, value⟩ ∈ (fold range arrivals).writes :=
    lasts range (Holds := fun state => ⟨author.key, register, value⟩ ∈ state.writes)
      identified arrived
      (fun _ => List.mem_append_left _ (List.mem_map.mpr ⟨_, wrote, rfl⟩))
      fun _ holds change mem =>
        List.mem_append_right _ (List.mem_filter.mpr ⟨holds, unreplaced change mem⟩)
  have listed : value ∈ (fold range arrivals).values register :=
    List.mem_map.mpr ⟨_, List.mem_filter.mpr ⟨stands, by simp⟩, rfl⟩
  grind [State.conflicts, List.mem_eraseDups]

/-- An add survives every remove that had not seen it. -/
theorem add_wins {arrivals : List Change} {author : Change} {element : Nat}
    (identified : Order.KeysIdentify Change.key arrivals) (arrived : author ∈ arrivals)
    (added : element ∈ author.adds)
    (unseen : ∀ change ∈ arrivals, !change.takesBack ⟨author.key, element⟩) :
    (fold range arrivals).has element := by
  have stands : ⟨author.key, element⟩ ∈ (fold range arrivals).adds :=
    lasts range (Holds := fun state => ⟨author.key, element⟩ ∈ state.adds) identified arrived
      (fun _ => List.mem_append_left _ (List.mem_map.mpr ⟨_, added, rfl⟩))
      fun _ holds change mem =>
        List.mem_append_right _ (List.mem_filter.mpr ⟨holds, unseen change mem⟩)
  exact List.any_eq_true.mpr ⟨_, stands, by simp⟩

end Cairn.Fold
