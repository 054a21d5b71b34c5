/-! Moving entities to other parents, skipping each move that would make a cycle. -/

namespace Cairn.Moves

/-- Each entity's parent, or none at the top. -/
abbrev Parents := Nat → Option Nat

/-- `Above parents a e`: `a` is `e`'s parent, or that one's, and so on. -/
inductive Above (parents : Parents) (ancestor : Nat) : Nat → Prop where
  | parent {entity} : parents entity = some ancestor → Above parents ancestor entity
  | further {entity parent} :
    parents entity = some parent → Above parents ancestor parent → Above parents ancestor entity

/-- Going from parent to parent ends at the top. -/
inductive Rooted (parents : Parents) : Option Nat → Prop where
  | top : Rooted parents none
  | under {entity} : Rooted parents (parents entity) → Rooted parents (some entity)

def IsForest (parents : Parents) : Prop := ∀ place, Rooted parents place

theorem Above.extend {parents : Parents} {ancestor entity higher : Nat}
    (above : Above parents ancestor entity) (link : parents ancestor = some higher) :
    Above parents higher entity := by
  induction above with
  | parent step => exact .further step (.parent link)
  | further step _ ih => exact .further step ih

theorem IsForest.no_cycle {parents : Parents} (forest : IsForest parents) (entity : Nat) :
    ¬Above parents entity entity := by
  suffices ∀ place, Rooted parents place → ∀ entity ∈ place, ¬Above parents entity entity from
    this _ (forest (some entity)) entity rfl
  intro place rooted
  induction rooted with
  | top => simp
  | under _ ih =>
    rintro entity ⟨⟩ cycle
    cases cycle with
    | parent step => exact ih _ step (.parent step)
    | further step above => exact ih _ step (above.extend step)

/-- Entities with their new parents. Of two entries for one entity the earlier counts. -/
abbrev Table := List (Nat × Option Nat)

def Table.parents (table : Table) : Parents := fun entity => (table.lookup entity).join

/-- The most entities on a path from the top. -/
def maxDepth : Nat := 1024

/-- Whether the way up from `start` comes to `goal` within so many steps. -/
def reaches (table : Table) (goal : Option Nat) : (steps : Nat) → (start : Option Nat) → Bool
  | steps + 1, some entity => some entity == goal || reaches table goal steps (table.parents entity)
  | _, start => start == goal

def allRooted (table moves : Table) : Bool :=
  moves.all fun move => reaches table none maxDepth (some move.1)

/-- The first move that lies on a cycle, or else the first that goes too deep. -/
def culprit (table moves : Table) : Option Nat :=
  (moves.findIdx? fun move => reaches table (some move.1) maxDepth move.2) <|>
    moves.findIdx? fun move => !reaches table none maxDepth (some move.1)

/-- The moves of one change go together, since a parent and its child may swap places. Then one at
a time is skipped until the rest are sound. -/
def accepted (before : Table) : (rounds : Nat) → (moves : Table) → Table
  | 0, _ => []
  | rounds + 1, moves =>
    if allRooted (moves ++ before) moves then moves
    else accepted before rounds (moves.eraseIdx ((culprit (moves ++ before) moves).getD 0))

def apply (before moves : Table) : Table := accepted before (moves.length + 1) moves ++ before

theorem rooted_of_reaches {table : Table} :
    ∀ {steps start}, reaches table none steps start → Rooted table.parents start
  | _, none, _ => .top
  | 0, some _, arrives => by simp [reaches] at arrives
  | _ + 1, some _, arrives => .under (rooted_of_reaches (by simpa [reaches] using arrives))

/-- The way up from an entity is as it was until it comes to one that moved. -/
theorem forest_of_allRooted {before moves : Table} (forest : IsForest before.parents)
    (sound : allRooted (moves ++ before) moves) : IsForest (moves ++ before).parents := by
  intro start
  induction forest start with
  | top => exact .top
  | @under entity _ ih =>
    by_cases moved : ∃ move ∈ moves, entity = move.1
    · obtain ⟨move, mem, rfl⟩ := moved
      exact rooted_of_reaches (List.all_eq_true.mp sound move mem)
    · have absent : moves.lookup entity = none := List.lookup_eq_none_iff.mpr (by grind)
      refine .under ?_
      simpa [Table.parents, List.lookup_append, absent] using ih

theorem accepted_allRooted (before : Table) (rounds : Nat) (moves : Table) :
    allRooted (accepted before rounds moves ++ before) (accepted before rounds moves) := by
  fun_induction accepted before rounds moves with
  | case1 => rfl
  | case2 _ _ sound => exact sound
  | case3 _ _ _ ih => exact ih

theorem apply_forest {before : Table} (forest : IsForest before.parents) (moves : Table) :
    IsForest (apply before moves).parents :=
  forest_of_allRooted forest (accepted_allRooted ..)

/-- Nothing is skipped without need. -/
theorem apply_whole {before moves : Table} (sound : allRooted (moves ++ before) moves) :
    apply before moves = moves ++ before := by
  simp [apply, accepted, sound]

theorem empty_forest : IsForest (Table.parents [])
  | none => .top
  | some _ => .under .top

/-! ## Three ways -/

structure Side where
  /-- The hash of the side's root, which says which goes first. -/
  root : Nat
  moves : Table

/-- Encoded order, in which the top comes after every entity. -/
def isGreater : Option Nat → Option Nat → Bool
  | _, none => false
  | none, some _ => true
  | some a, some b => b < a

def inTurn (base : Table) (first second : Side) : Table :=
  apply (apply base first.moves) <| second.moves.filter fun (entity, parent) =>
    (first.moves.lookup entity).all (isGreater parent)

def merge (base : Table) (ours theirs : Side) : Table :=
  if ours.root < theirs.root then inTurn base ours theirs else inTurn base theirs ours

theorem merge_symmetric (base : Table) {ours theirs : Side}
    (identified : ours.root = theirs.root → ours = theirs) :
    merge base ours theirs = merge base theirs ours := by
  unfold merge
  grind

theorem merge_no_cycle {base : Table} (forest : IsForest base.parents) (ours theirs : Side)
    (entity : Nat) : ¬Above (merge base ours theirs).parents entity entity := by
  unfold merge
  split <;> exact (apply_forest (apply_forest forest _) _).no_cycle entity

end Cairn.Moves
