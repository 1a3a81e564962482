(** The specification: every definition and every statement, and no proof.

    "The paper" is Balle and Maillard, "Spectral Learning from a Single Trajectory under
    Finite-State Policies" (2017). Symbols are as there and in docs/theory.md. *)
From Coq Require Import Reals List.
From Coq Require ClassicalDedekindReals.
Import ListNotations.
Local Open Scope R_scope.

(** * Finite sums and norms *)

(** Σ f(x) over the members x of a list. *)
Fixpoint sum {X} (xs : list X) (f : X -> R) : R :=
  match xs with [] => 0 | x :: rest => f x + sum rest f end.

(** A vector is a function, of which only the values at the listed indices count. *)
Definition dot {I} (indices : list I) (x y : I -> R) : R := sum indices (fun i => x i * y i).
Definition norm {I} (indices : list I) (x : I -> R) : R := sqrt (dot indices x x).

(** ‖M‖₂ ≤ r, said without singular values: xᵀMy ≤ r‖x‖‖y‖ for all x and y. *)
Definition spectral_norm_le {I J} (rows : list I) (columns : list J) (M : I * J -> R) r : Prop :=
  0 <= r /\
  forall x y, sum rows (fun i => sum columns (fun j => x i * M (i, j) * y j))
              <= r * (norm rows x * norm columns y).

(** * Finite probability *)

(** 1 if P holds and 0 if not. The axiom is one that the real numbers already need. *)
Definition indicator (P : Prop) : R := if ClassicalDedekindReals.sig_not_dec P then 1 else 0.

Definition distribution {X} (outcomes : list X) (p : X -> R) : Prop :=
  (forall x, In x outcomes -> 0 <= p x) /\ sum outcomes p = 1.
Definition mean {X} (outcomes : list X) (p f : X -> R) : R := sum outcomes (fun x => p x * f x).
Definition chance {X} (outcomes : list X) (p : X -> R) (event : X -> Prop) : R :=
  mean outcomes p (fun x => indicator (event x)).

(** * Words and weighted automata (the paper, section 2) *)

(** The symbols of an alphabet of size k are 0, …, k − 1. *)
Definition word := list nat.
Definition word_over (k : nat) (w : word) : Prop := Forall (fun s => (s < k)%nat) w.

(** All words of a given length. *)
Fixpoint words (k length : nat) : list word :=
  match length with
  | O => [[]]
  | S shorter => flat_map (fun s => map (cons s) (words k shorter)) (seq 0 k)
  end.

Definition vector := nat -> R.
Definition matrix := nat -> nat -> R.

(** ⟨α, β, {A_σ}⟩. The weights may have either sign. *)
Record automaton := {
  nstates : nat;
  nsymbols : nat;
  initial : vector;
  final : vector;
  transition : nat -> matrix }.

Definition states (a : automaton) : list nat := seq 0 (nstates a).
Definition symbols (a : automaton) : list nat := seq 0 (nsymbols a).

(** The column My and the row xM. *)
Definition mat_vec a (M : matrix) (y : vector) : vector :=
  fun i => sum (states a) (fun j => M i j * y j).
Definition vec_mat a (x : vector) (M : matrix) : vector :=
  fun j => sum (states a) (fun i => x i * M i j).

(** A = Σ A_σ, the column A^k·y and the row x·A^k. *)
Definition kernel a : matrix := fun i j => sum (symbols a) (fun s => transition a s i j).
Definition power_vec a (k : nat) (y : vector) : vector := Nat.iter k (mat_vec a (kernel a)) y.
Definition vec_power a (x : vector) (k : nat) : vector :=
  Nat.iter k (fun row => vec_mat a row (kernel a)) x.

(** The columns A_w·y and A_w·β, the row x·A_w, and f(w) = α·A_w·β. *)
Definition word_vec a (w : word) (y : vector) : vector :=
  fold_right (fun s => mat_vec a (transition a s)) y w.
Definition backward a (w : word) : vector := word_vec a w (final a).
Definition vec_word a (x : vector) (w : word) : vector :=
  fold_left (fun row s => vec_mat a row (transition a s)) w x.
Definition weight a (w : word) : R := dot (states a) (initial a) (backward a w).

(** The same automaton, with x in place of α. *)
Definition starting_at a (x : vector) : automaton :=
  {| nstates := nstates a; nsymbols := nsymbols a; initial := x; final := final a;
     transition := transition a |}.

(** f(w) is the probability that a random infinite word begins with w. *)
Record stochastic a : Prop := {
  weight_nonneg : forall w, word_over (nsymbols a) w -> 0 <= weight a w;
  weight_empty : weight a [] = 1;
  kernel_final : forall i, In i (states a) -> mat_vec a (kernel a) (final a) i = final a i }.

(** The weights themselves are probabilities: the paper's PFA. *)
Record probabilistic a : Prop := {
  initial_distribution : distribution (states a) (initial a);
  final_one : forall i, In i (states a) -> final a i = 1;
  transition_nonneg : forall s i j,
    In s (symbols a) -> In i (states a) -> In j (states a) -> 0 <= transition a s i j;
  kernel_row_sum : forall i, In i (states a) -> sum (states a) (kernel a i) = 1 }.

(** Expectation and probability over the first T symbols: sums over all words of length T. *)
Definition Expect a (T : nat) (f : word -> R) : R := mean (words (nsymbols a) T) (weight a) f.
Definition Prob a (T : nat) (event : word -> Prop) : R :=
  chance (words (nsymbols a) T) (weight a) event.

(** * Hankel blocks and radii (the paper, section 3) *)

(** U and V. A block is a function on the pairs (u, v). *)
Record basis := { prefixes : list word; suffixes : list word }.
Definition entries (B : basis) : list (word * word) := list_prod (prefixes B) (suffixes B).
Definition entry_word (uv : word * word) : word := fst uv ++ snd uv.

(** L, the length of the longest word uv. *)
Definition window (B : basis) : nat :=
  list_max (map (@length nat) (prefixes B)) + list_max (map (@length nat) (suffixes B)).

Record valid_basis a (B : basis) : Prop := {
  prefixes_distinct : NoDup (prefixes B);
  suffixes_distinct : NoDup (suffixes B);
  prefixes_over : Forall (word_over (nsymbols a)) (prefixes B);
  suffixes_over : Forall (word_over (nsymbols a)) (suffixes B);
  prefixes_nonempty : prefixes B <> [];
  suffixes_nonempty : suffixes B <> [];
  window_positive : (1 <= window B)%nat }.

(** t windows take t + L − 1 symbols. *)
Definition horizon (B : basis) (t : nat) : nat := t + (window B - 1).

(** 1 if the trajectory begins with w, and otherwise 0. *)
Definition begins (w trajectory : word) : R := indicator (firstn (length w) trajectory = w).

(** The share of s < t for which w starts after s symbols. *)
Definition frequency (t : nat) (w trajectory : word) : R :=
  sum (seq 0 t) (fun s => begins w (skipn s trajectory)) / INR t.

(** Ĥ (Algorithm 2) and H̄_t = E Ĥ. *)
Definition Hhat (t : nat) (trajectory : word) (uv : word * word) : R :=
  frequency t (entry_word uv) trajectory.
Definition Hbar a (B : basis) (t : nat) (uv : word * word) : R :=
  Expect a (horizon B t) (fun trajectory => Hhat t trajectory uv).

(** The event ‖Ĥ − H̄_t‖₂ > r. *)
Definition error_exceeds a (B : basis) (t : nat) (r : R) (trajectory : word) : Prop :=
  ~ spectral_norm_le (prefixes B) (suffixes B) (fun uv => Hhat t trajectory uv - Hbar a B t uv) r.

(** P(‖Ĥ − H̄_t‖₂ > r) ≤ δ. *)
Definition is_radius a (B : basis) (t : nat) (delta r : R) : Prop :=
  Prob a (horizon B t) (error_exceeds a B t r) <= delta.

(** The same about the same H̄_t, though the trajectory starts from any law on the states. *)
Definition is_any_start_radius a (B : basis) (t : nat) (delta r : R) : Prop :=
  forall start, distribution (states a) start ->
  Prob (starting_at a start) (horizon B t) (error_exceeds a B t r) <= delta.

(** * Martingale inequalities (docs/theory.md, "Bernstein's inequality for vectors") *)

(** A state may hold the whole past, so this is any process with finitely many moves a step. *)
Record process (State Move : Type) := {
  possible : State -> Prop;
  moves : State -> list Move;
  move_chance : State -> Move -> R;
  next : State -> Move -> State }.
Arguments possible {State Move}.
Arguments moves {State Move}.
Arguments move_chance {State Move}.
Arguments next {State Move}.

Section Process.
Context {State Move : Type} (P : process State Move).

Record lawful : Prop := {
  moves_distribution : forall z, possible P z -> distribution (moves P z) (move_chance P z);
  next_possible : forall z m, possible P z -> In m (moves P z) -> possible P (next P z m) }.

(** E[f(move) | z]. *)
Definition step_mean (z : State) (f : Move -> R) : R := mean (moves P z) (move_chance P z) f.

(** All sequences of t moves from z, the probability of one, and the state where it ends. *)
Fixpoint paths (t : nat) (z : State) : list (list Move) :=
  match t with
  | O => [[]]
  | S fewer => flat_map (fun m => map (cons m) (paths fewer (next P z m))) (moves P z)
  end.
Fixpoint path_chance (z : State) (path : list Move) : R :=
  match path with [] => 1 | m :: rest => move_chance P z m * path_chance (next P z m) rest end.
Definition path_end (z : State) (path : list Move) : State := fold_left (next P) path z.

Definition Prob_paths (t : nat) (z : State) : (list Move -> Prop) -> R :=
  chance (paths t z) (path_chance z).

(** Σ_k f(Z_{k−1}, move k). *)
Fixpoint along (f : State -> Move -> R) (z : State) (path : list Move) : R :=
  match path with [] => 0 | m :: rest => f z m + along f (next P z m) rest end.

(** Q = Σ_k E[square of step k | past]. *)
Definition predictable (square : State -> Move -> R) : State -> list Move -> R :=
  along (fun z _ => step_mean z (square z)).
End Process.

Definition bern (b W x : R) : R := b * x / 3 + sqrt ((b * x / 3) ^ 2 + 2 * x * W).

(** Ville (1939): a non-negative supermartingale M ever reaches c with chance at most M₀/c. *)
Definition ville_statement : Prop :=
  forall State Move (P : process State Move) (M : State -> R) c t start,
  lawful P -> possible P start ->
  (forall z, possible P z -> 0 <= M z) ->
  (forall z, possible P z -> step_mean P z (fun m => M (next P z m)) <= M z) ->
  c * Prob_paths P t start (fun path => exists k, c <= M (path_end P start (firstn k path)))
  <= M start.

(** The tail of M where Q ≤ W, in two forms: at a given level e^−x, and at a given r. *)
Definition bernstein_tail {X} (prob : (X -> Prop) -> R) (M Q : X -> R) (b factor : R) : Prop :=
  forall W,
  (forall x, 0 < x -> prob (fun o => M o > bern b W x /\ Q o <= W) <= factor * exp (- x)) /\
  (forall r, 0 <= r ->
     prob (fun o => M o >= r /\ Q o <= W) <= factor * exp (- (r * r / (2 * W + 2 * b * r / 3)))).

(** [cited.freedman]: for real martingale differences D_k ≤ b, and M = Σ D_k. *)
Definition freedman_statement : Prop :=
  forall State Move (P : process State Move) (D : State -> Move -> R) b t start,
  lawful P -> possible P start ->
  (forall z, possible P z -> step_mean P z (D z) = 0) ->
  (forall z m, possible P z -> In m (moves P z) -> D z m <= b) ->
  bernstein_tail (Prob_paths P t start) (along P D start)
    (predictable P (fun z m => D z m * D z m) start) b 1.

(** [cited.pinelis]: for vectors of any dimension with ‖D_k‖ ≤ b, and M = ‖Σ D_k‖. *)
Definition pinelis_statement : Prop :=
  forall State Move (P : process State Move) I (indices : list I) (D : State -> Move -> I -> R)
    b t start,
  lawful P -> possible P start ->
  (forall z i, possible P z -> In i indices -> step_mean P z (fun m => D z m i) = 0) ->
  (forall z m, possible P z -> In m (moves P z) -> norm indices (D z m) <= b) ->
  bernstein_tail (Prob_paths P t start)
    (fun path => norm indices (fun i => along P (fun z m => D z m i) start path))
    (predictable P (fun z m => dot indices (D z m) (D z m)) start) b 2.
