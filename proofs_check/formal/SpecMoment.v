(** The specification of the moment radius. It holds no proof. *)
From Coq Require Import Reals List.
From Spectral Require Import Spec.
Import ListNotations.
Local Open Scope R_scope.

(** * Formal power series in λ, as their coefficients *)

Definition series := nat -> R.
Definition series_one : series := fun k => match k with O => 1 | _ => 0 end.
Definition series_mul (f g : series) : series :=
  fun k => sum (seq 0 (S k)) (fun i => f i * g (k - i)%nat).
Definition series_pow (f : series) (n : nat) : series := Nat.iter n (series_mul f) series_one.

(** exp f, for f with no constant term; and exp(xλ). *)
Definition series_exp (f : series) : series :=
  fun k => sum (seq 0 (S k)) (fun n => series_pow f n k / INR (fact n)).
Definition exp_line (x : R) : series := fun k => x ^ k / INR (fact k).

(** Eξ^k for a standard normal ξ, which is (k − 1)!! if k is even. *)
Fixpoint normal_moment (k : nat) : R :=
  match k with O => 1 | 1%nat => 0 | S (S j) => INR (S j) * normal_moment j end.

(** ν_n = E(Σ_{l<d} a_l·ξ_l²)^n for independent standard normal ξ_l, from its cumulants. *)
Definition chi_cumulant (c : R) : series :=
  fun k => match k with O => 0 | _ => (2 * c) ^ k / (2 * INR k) end.
Definition chi_moment (d : nat) (weights : vector) (n : nat) : R :=
  INR (fact n) * series_exp (fun k => sum (seq 0 d) (fun l => chi_cumulant (weights l) k)) n.

(** * Two lemmas of linear algebra *)

Definition quadratic {I} (indices : list I) (M : I -> I -> R) (x : I -> R) : R :=
  sum indices (fun i => x i * dot indices (M i) x).

(** A symmetric matrix is at most the diagonal matrix of its absolute row sums. *)
Definition row_sums_statement : Prop :=
  forall I (indices : list I) M x, (forall i j, In i indices -> In j indices -> M i j = M j i) ->
  quadratic indices M x <= sum indices (fun i => l1_norm indices (M i) * x i ^ 2).

(** SX, for a matrix S whose rows are numbered from 0 and whose columns are the entries. *)
Definition shaped (B : basis) (S : nat -> word * word -> R) (X : word * word -> R) : vector :=
  fun k => dot (entries B) (S k) X.

(** ‖X‖₂ ≤ ‖SX‖ for every block X, where S has d rows. *)
Definition is_shape (B : basis) (d : nat) (S : nat -> word * word -> R) : Prop :=
  forall X, spectral_norm_le (prefixes B) (suffixes B) X (norm (seq 0 d) (shaped B S X)).

(** [project.moment.shape]: S is square, Y changes sign when v and v′ are exchanged, and
    S(I + Y)Sᵀ ⪰ I. Or else S is the identity. *)
Definition shape_statement : Prop :=
  forall B, let d := length (entries B) in
  (forall S Y,
     (forall u v u' v', In (u, v) (entries B) -> In (u', v') (entries B) ->
        Y (u, v) (u', v') = - Y (u, v') (u', v)) ->
     (forall x, let w := combination d x S in
        dot (seq 0 d) x x <= dot (entries B) w w + quadratic (entries B) Y w) ->
     is_shape B d S)
  /\ (NoDup (entries B) -> is_shape B d (fun k uv => indicator (nth k (entries B) ([], []) = uv))).

(** * Poisson's equation, solved exactly *)

Definition solves_poisson a (p : vector) (G : matrix) : Prop :=
  forall i j, In i (states a) -> In j (states a) -> residual_matrix a p G i j = 0.

(** The mean of u after k moves from z, whose symbols join the context. *)
Fixpoint after_moves a (k : nat) (u : word * nat -> R) (z : word * nat) : R :=
  match k with
  | O => u z
  | S fewer => mean (hidden_moves a (snd z)) (fun e => transition a (fst e) (snd z) (snd e))
                    (fun e => after_moves a fewer u (full_window z e, snd e))
  end.

(** u♯, π(u) = p·u♯ and 𝒢u = Σ_{j<L−1} P^j·u + Gu♯. *)
Definition settled a B u : vector := fun q => after_moves a (window B - 1) u ([], q).
Definition long_run a B (p : vector) u : R := dot (states a) p (settled a B u).
Definition accumulated a B (G : matrix) u (z : word * nat) : R :=
  sum (seq 0 (window B - 1)) (fun j => after_moves a j u (skipn j (fst z), snd z))
  + mat_vec a G (settled a B u) (snd z).

(** [project.moment.poisson]: an exact solution lies near any p and G whose R is small, and it
    gives (I − P)𝒢u = u − π(u). *)
Definition exact_poisson_statement : Prop :=
  forall a p G varrho, probabilistic a -> varrho < 1 ->
  (forall i, In i (states a) -> l1_norm (states a) (residual_matrix a p G i) <= varrho) ->
  exists p' G', solves_poisson a p' G' /\
  (forall i j, In j (states a) ->
     Rabs (p' j - p j) <= l1_norm (states a) p * (varrho / (1 - varrho)) /\
     Rabs (G' i j - G i j) <= l1_norm (states a) (G i) * (varrho / (1 - varrho))) /\
  forall B u z, possible (window_chain a B) z ->
    accumulated a B G' u z - mean_next (window_chain a B) (accumulated a B G' u) z
    = u z - long_run a B p' u.

(** * The moment radius (docs/proofs.md) *)

(** ū_j(z) of equation (1), where y is the size d_e of each move. *)
Definition moment_source {State Move} (P : process State Move) (y : State -> Move -> R)
    (kappa : series) (psi : State -> series) (j : nat) (z : State) : R :=
  step_mean P z (fun e =>
    sum (seq 1 j) (fun i => exp_line (y z e) i * psi (next P z e) (j - i)%nat))
  + sum (seq 1 (j - 1)) (fun i => kappa i * psi z (j - i)%nat).

Section MomentBounds.
(** The vectors D = SD_e and g = Sg(z) have d coordinates, and the order is m = 2n. *)
Variables (a : automaton) (B : basis) (p : vector) (G : matrix) (d n : nat).
Variables (D : word * nat -> nat * nat -> vector) (g : word * nat -> vector).
Notation Z := (window_chain a B).
Notation m := (2 * n)%nat.

(** The two choices of s. In the first, SΣSᵀ is at most the diagonal matrix of the a_l. *)
Inductive spread_choice (s : R) : Prop :=
| by_spectrum (weights : vector) :
    (forall l, (l < d)%nat -> 0 <= weights l) ->
    (forall x, long_run a B p (fun z => step_mean Z z (fun e => dot (seq 0 d) x (D z e) ^ 2))
               <= sum (seq 0 d) (fun l => weights l * x l ^ 2)) ->
    chi_moment d weights n <= normal_moment m * s ^ n -> spread_choice s
| by_trace :
    long_run a B p (fun z => step_mean Z z (fun e => norm (seq 0 d) (D z e) ^ 2)) <= s ->
    spread_choice s.

(** d_e, γ, κ̄, ψ̄ and the B_j. Any larger numbers serve too. *)
Record moment_bounds (size : word * nat -> nat * nat -> R) (gamma : word * nat -> R)
    (kappa : series) (psi : word * nat -> series) (boundary : series) : Prop := {
  size_bounded : forall z e, possible Z z -> In e (moves Z z) -> norm (seq 0 d) (D z e) <= size z e;
  gamma_bounded : forall z, possible Z z -> norm (seq 0 d) (g z) <= gamma z;
  low_orders : kappa 0%nat = 0 /\ kappa 1%nat = 0 /\ forall z, psi z 0%nat = 1 /\ psi z 1%nat = 0;
  kappa_second : 0 < kappa 2%nat /\ spread_choice (2 * kappa 2%nat);
  kappa_bounded : forall j, (3 <= j <= m)%nat ->
    long_run a B p (moment_source Z size kappa psi j) <= kappa j;
  psi_bounded : forall j z, (2 <= j <= m)%nat -> possible Z z ->
    accumulated a B (fun i k => Rabs (G i k)) (moment_source Z size kappa psi j) z <= psi z j;
  boundary_bounded : forall j z, (j <= m)%nat -> possible Z z ->
    series_mul (exp_line (gamma z)) (psi z) j <= boundary j }.
End MomentBounds.

(** Inequality (2): x^m/m! ≥ [λ^m] (exp(tκ̄)·exp(2B₁λ)·B + exp(xλ)·(B − B₀)). *)
Definition moment_inequality (m t : nat) (kappa boundary : series) (x : R) : Prop :=
  series_mul (series_exp (fun j => INR t * kappa j))
             (series_mul (exp_line (2 * boundary 1%nat)) boundary) m
  + sum (seq 1 m) (fun j => boundary j * exp_line x (m - j)%nat)
  <= exp_line x m.

(** [project.moment]: from any start E‖S(Ĥ − H̄_t)‖^m ≤ (x/t)^m, and x/(t·δ^(1/m)) is a radius. *)
Definition moment_statement : Prop :=
  forall a B p G d S n size gamma kappa psi boundary t x,
  probabilistic a -> valid_basis a B -> solves_poisson a p G ->
  (1 <= n)%nat -> (1 <= t)%nat -> 0 < x ->
  moment_bounds a B p G d n (fun z e => shaped B S (window_increment a p G z e))
    (fun z => shaped B S (window_potential a B p G z)) size gamma kappa psi boundary ->
  moment_inequality (2 * n) t kappa boundary x ->
  (forall start, distribution (states a) start ->
     Expect (starting_at a start) (horizon B t) (fun trajectory =>
       norm (seq 0 d) (shaped B S (fun uv => Hhat t trajectory uv - Hbar a B t uv)) ^ (2 * n))
     <= (x / INR t) ^ (2 * n))
  /\ forall delta r, is_shape B d S -> 0 < r -> (x / INR t) ^ (2 * n) <= delta * r ^ (2 * n) ->
     is_any_start_radius a B t delta r.
