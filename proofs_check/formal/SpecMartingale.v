(** The specification of the martingale radius. It holds no proof. *)
From Coq Require Import Reals List.
From Spectral Require Import Spec SpecMixing SpecVariance.
Import ListNotations.
Local Open Scope R_scope.

(** * The martingale radius (docs/theory.md) *)

(** The pairs (symbol, next state) of positive weight from the hidden state q. *)
Definition hidden_moves a (q : nat) : list (nat * nat) :=
  filter (fun m => if Rlt_dec 0 (transition a (fst m) q (snd m)) then true else false)
         (list_prod (symbols a) (states a)).

(** A path of positive weight from q reads the word and ends in q′. *)
Fixpoint leads a (q : nat) (w : word) (q' : nat) : Prop :=
  match w with
  | [] => q = q'
  | s :: rest => exists j, In (s, j) (hidden_moves a q) /\ leads a j rest q'
  end.

(** The chain Z of pairs (last L − 1 symbols, hidden state). Only those that can occur count. *)
Definition window_chain a (B : basis) : process (word * nat) (nat * nat) :=
  {| possible z :=
       length (fst z) = (window B - 1)%nat /\
       exists q, In q (states a) /\ leads a q (fst z) (snd z);
     moves z := hidden_moves a (snd z);
     move_chance z m := transition a (fst m) (snd z) (snd m);
     next z m := (tl (fst z ++ [fst m]), snd m) |}.

(** F(x, q)_w: 1 if w is a prefix of x, (A_w′·β)_q if w = xw′, and otherwise 0. *)
Fixpoint expected_count a (x : word) (q : nat) (w : word) : R :=
  match x, w with
  | _, [] => 1
  | [], _ => backward a w q
  | s :: x', s' :: w' => if Nat.eqb s' s then expected_count a x' q w' else 0
  end.

Section WindowMartingale.
Variables (a : automaton) (B : basis) (p : vector) (G : matrix).

(** T(x, q). *)
Definition outlook (x : word) (q : nat) : word * word -> R := hankel (fun w =>
  word_potential a G w q + sum (seq 0 (length x)) (fun k => expected_count a (skipn k x) q w)).

(** g(z), ρ(z), and the D of the move m from z. *)
Definition window_potential (z : word * nat) uv : R :=
  outlook (fst z) (snd z) uv - INR (window B - 1) * hankel (centre a p) uv.
Definition window_residual (z : word * nat) uv : R := word_residual a p G (entry_word uv) (snd z).
Definition window_increment (z : word * nat) (m : nat * nat) uv : R :=
  outlook (fst z ++ [fst m]) (snd m) uv - outlook (fst z) (snd z) uv
  - hankel (centre a p) uv - window_residual z uv.
End WindowMartingale.

Section Steps.
Context {State Move I : Type} (P : process State Move) (indices : list I).

(** E[D | z] = 0, and each step adds φ = D + ρ(z) + g(z) − g(z′). *)
Record decomposes (phi D : State -> Move -> I -> R) (g rho : State -> I -> R) : Prop := {
  increment_centred : forall z i, possible P z -> In i indices ->
    step_mean P z (fun m => D z m i) = 0;
  step_splits : forall z m i, possible P z -> In m (moves P z) -> In i indices ->
    phi z m i = D z m i + rho z i + g z i - g (next P z m) i }.

(** b, v, Γ and ϱ. *)
Record step_bounds (D : State -> Move -> I -> R) (g rho : State -> I -> R)
    (b : R) (v : State -> R) (Gamma varrho : R) : Prop := {
  increment_bounded : forall z m, possible P z -> In m (moves P z) -> norm indices (D z m) <= b;
  variance_bounded : forall z, possible P z ->
    step_mean P z (fun m => dot indices (D z m) (D z m)) <= v z;
  potential_bounded : forall z, possible P z -> norm indices (g z) <= Gamma;
  residual_bounded : forall z, possible P z -> norm indices (rho z) <= varrho }.

(** E[ψ(Z′) | z]. *)
Definition mean_next (psi : State -> R) z : R := step_mean P z (fun m => psi (next P z m)).

(** v̄, s and ω, for a function ψ. *)
Record average_bounds (v psi : State -> R) (vbar s omega : R) : Prop := {
  drift_bounded : forall z, possible P z -> v z + mean_next psi z - psi z <= vbar;
  span_bounded : forall z z', possible P z -> possible P z' -> psi z - psi z' <= s;
  noise_bounded : forall z, possible P z ->
    step_mean P z (fun m => (psi (next P z m) - mean_next psi z) ^ 2) <= omega }.

(** The two choices of Δ. *)
Inductive deviation_choice (t : nat) (delta b : R) (v : State -> R) : R -> Prop :=
| by_largest_variance vmax :
    (forall z, possible P z -> v z <= vmax) ->
    deviation_choice t delta b v (bern b (INR t * vmax) (ln (2 / delta)))
| by_average_variance psi vbar s omega delta1 :
    average_bounds v psi vbar s omega -> 0 < delta1 < delta ->
    deviation_choice t delta b v
      (bern b (INR t * vbar + s + bern s (INR t * omega) (ln (1 / delta1)))
            (ln (2 / (delta - delta1)))).
End Steps.

(** The window that a move completes, as a trajectory of L symbols. *)
Definition full_window (z : word * nat) (m : nat * nat) : word := fst z ++ [fst m].

(** [project.martingale.lemma], for any p and G. Here φ is what a window adds, less h. *)
Definition martingale_lemma_statement : Prop :=
  forall a B p G, probabilistic a -> valid_basis a B ->
  decomposes (window_chain a B) (entries B)
    (fun z m uv => begins (entry_word uv) (full_window z m) - hankel (centre a p) uv)
    (window_increment a p G) (window_potential a B p G) (window_residual a p G).

(** [project.martingale]: (Δ + 4Γ)/t + 2ϱ is a radius from any start, for any p and G. *)
Definition martingale_statement : Prop :=
  forall a B p G t delta b v Gamma varrho Delta,
  probabilistic a -> valid_basis a B -> (1 <= t)%nat -> 0 < delta < 1 ->
  step_bounds (window_chain a B) (entries B)
    (window_increment a p G) (window_potential a B p G) (window_residual a p G) b v Gamma varrho ->
  deviation_choice (window_chain a B) t delta b v Delta ->
  is_any_start_radius a B t delta ((Delta + 4 * Gamma) / INR t + 2 * varrho).
