import Cairn.AddWins
import Cairn.Counter
import Cairn.Register

/-! The three-way merge of a whole value, member by member, for structs of any size and depth. -/

namespace Cairn.Members

/-- A struct is its first member and the struct of the rest. -/
inductive Layout where
  | register
  | counter (range : Counter.Range)
  | set
  | struct (first rest : Layout)

def Value : Layout → Type
  | .register => Nat
  | .counter range => { value : Int // range.Has value }
  | .set => AddWins.Elements
  | .struct first rest => Value first × Value rest

/-- A merged value, with the conflict of each member. -/
def Outcome : Layout → Type
  | .register => Register.Outcome
  | .counter _ => Counter.Outcome
  | .set => AddWins.Elements
  | .struct first rest => Outcome first × Outcome rest

def withoutConflicts : (layout : Layout) → Value layout → Outcome layout
  | .register, value => Register.Outcome.mk value none
  | .counter _, value => Counter.Outcome.mk value.val false
  | .set, value => value
  | .struct first rest, value => (withoutConflicts first value.1, withoutConflicts rest value.2)

def merge : (layout : Layout) → (base ours theirs : Value layout) → Outcome layout
  | .register, base, ours, theirs => Register.merge base ours theirs
  | .counter range, base, ours, theirs => Counter.merge range base.val ours.val theirs.val
  | .set, base, ours, theirs => AddWins.merge base ours theirs
  | .struct first rest, base, ours, theirs =>
    (merge first base.1 ours.1 theirs.1, merge rest base.2 ours.2 theirs.2)

theorem symmetric : ∀ (layout : Layout) (base ours theirs : Value layout),
    merge layout base ours theirs = merge layout base theirs ours
  | .register, _, _, _ => Register.symmetric ..
  | .counter _, _, _, _ => Counter.symmetric ..
  | .set, _, _, _ => AddWins.symmetric ..
  | .struct first rest, _, _, _ => Prod.ext (symmetric first ..) (symmetric rest ..)

theorem ours_unchanged : ∀ (layout : Layout) (base theirs : Value layout),
    merge layout base base theirs = withoutConflicts layout theirs
  | .register, _, _ => Register.unchanged ..
  | .counter _, _, theirs => Counter.unchanged _ theirs.property
  | .set, _, _ => AddWins.unchanged ..
  | .struct first rest, _, _ => Prod.ext (ours_unchanged first ..) (ours_unchanged rest ..)

theorem theirs_unchanged (layout : Layout) (base ours : Value layout) :
    merge layout base ours base = withoutConflicts layout ours := by
  rw [symmetric, ours_unchanged]

/-- Edits of neighbouring members both hold, with no conflict. -/
theorem neighbours_merge_cleanly {first rest : Layout} (baseFirst ourFirst : Value first)
    (baseRest theirRest : Value rest) :
    merge (.struct first rest) (baseFirst, baseRest) (ourFirst, baseRest) (baseFirst, theirRest) =
      withoutConflicts (.struct first rest) (ourFirst, theirRest) :=
  Prod.ext (theirs_unchanged first ..) (ours_unchanged rest ..)

end Cairn.Members
