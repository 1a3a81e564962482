(** The specification of the results that rest on mixing. It holds no proof. *)
From Coq Require Import Reals List.
From Spectral Require Import Spec.
Import ListNotations.
Local Open Scope R_scope.

(** * η-mixing (the paper, section 2) *)

(** f(w) is the probability that a random infinite word on k symbols begins with w. *)
Record word_process (k : nat) (f : word -> R) : Prop := {
  prefix_nonneg : forall w, word_over k w -> 0 <= f w;
  prefix_empty : f [] = 1;
  prefix_extends : forall w, word_over k w -> sum (seq 0 k) (fun s => f (w ++ [s])) = f w }.

(** The largest f(x) over a list, or 0 if that is more. *)
Definition maximum {X} (xs : list X) (f : X -> R) : R := fold_right Rmax 0 (map f xs).

Definition l1_norm {I} (indices : list I) (x : I -> R) : R := sum indices (fun i => Rabs (x i)).

(** The probability of u, then any [gap] symbols, then v. *)
Definition with_gap k (f : word -> R) (u : word) (gap : nat) (v : word) : R :=
  sum (words k gap) (fun x => f (u ++ x ++ v)).

(** η_{s,t} at horizon T: the largest total variation between the laws of x_t … x_T given uσ and
    given uσ′, with |u| = s − 1. Both conditions must have positive probability. *)
Definition eta_coefficient k (f : word -> R) (T s t : nat) : R :=
  let given past v := with_gap k f past (t - s - 1) v / f past in
  maximum (words k (s - 1)) (fun u =>
  maximum (seq 0 k) (fun x =>
  maximum (seq 0 k) (fun x' =>
    indicator (0 < f (u ++ [x]) /\ 0 < f (u ++ [x']))
    * (l1_norm (words k (T - t + 1)) (fun v => given (u ++ [x]) v - given (u ++ [x']) v) / 2)))).

(** η = 1 + max_{1≤s≤T} Σ_{s<t≤T} η_{s,t}. *)
Definition eta k (f : word -> R) (T : nat) : R :=
  1 + maximum (seq 1 T) (fun s => sum (seq (s + 1) (T - s)) (eta_coefficient k f T s)).

(** Changing one symbol of a word of length T changes g by at most c. *)
Definition lipschitz k (T : nat) (c : R) (g : word -> R) : Prop :=
  forall u x x' v, In (u ++ x :: v) (words k T) -> In (u ++ x' :: v) (words k T) ->
  Rabs (g (u ++ x :: v) - g (u ++ x' :: v)) <= c.

(** spectral.theorem1: Theorem 1, for any process, with both tails. *)
Definition theorem1_statement : Prop :=
  forall k f T g eps, word_process k f -> lipschitz k T 1 g -> 0 < eps ->
  let expected := mean (words k T) f g in
  let bound := exp (- 2 * eps ^ 2 * INR T / eta k f T ^ 2) in
  chance (words k T) f (fun w => g w - expected > eps * INR T) <= bound /\
  chance (words k T) f (fun w => expected - g w > eps * INR T) <= bound.

(** * The coefficients μ_k (Lemma 2; docs/theory.md, "Mixing from a few powers") *)

(** μ_k ≤ c, where μ_k is the norm of ν ↦ νA^k on the rows that sum to 0. *)
Definition mu_le a (k : nat) (c : R) : Prop :=
  0 <= c /\
  forall nu, sum (states a) nu = 0 ->
  l1_norm (states a) (vec_power a nu k) <= c * l1_norm (states a) nu.

(** In the next three definitions, [mu k c] says that μ_k ≤ c: in this norm, or in a cone's.

    Σ_{k≥0} μ_k ≤ total. *)
Definition sum_mu_le (mu : nat -> R -> Prop) (total : R) : Prop :=
  exists b, (forall k, mu k (b k)) /\ forall n, sum (seq 0 n) b <= total.

(** μ_k ≤ Cθ^k for all k. At k = 0 this asks for 1 ≤ C, as μ₀ = 1. We say so outright, since with
    one state there is no row ν but 0, and Lemma 2 would fail for a small C. *)
Definition geometric (mu : nat -> R -> Prop) (C theta : R) : Prop :=
  1 <= C /\ 0 < theta < 1 /\ forall k, mu k (C * theta ^ k).

(** How bounds at a few powers cover all powers. *)
Record few_powers (mu : nat -> R -> Prop) : Prop := {
  mu_zero : mu O 1;
  mu_monotone : forall j k c d, (j <= k)%nat -> c <= d -> mu j c -> mu k d;
  mu_submultiplicative : forall j k c d, mu j c -> mu k d -> mu (j + k)%nat (c * d);
  mu_sum : forall K b c, (1 <= K)%nat -> (forall r, (r < K)%nat -> mu r (b r)) -> mu K c -> c < 1 ->
    sum_mu_le mu (sum (seq 0 K) b / (1 - c));
  mu_rate : forall K C theta, (1 <= K)%nat -> 1 <= C -> 0 < theta < 1 ->
    (forall r, (r < K)%nat -> mu r (C * theta ^ r)) -> mu K (theta ^ K) -> geometric mu C theta }.

(** The matrix A^k. *)
Definition kernel_power a (k : nat) : matrix :=
  fun i => vec_power a (fun j => if Nat.eqb i j then 1 else 0) k.

(** 0 ≤ M ≤ A^k, entry by entry. *)
Definition below_power a (k : nat) (M : matrix) : Prop :=
  forall i j, In i (states a) -> In j (states a) -> 0 <= M i j <= kernel_power a k i j.

Definition overlap a (M : matrix) (i j : nat) : R := sum (states a) (fun l => Rmin (M i l) (M j l)).
Definition deficit a (M : matrix) (i : nat) : R := 1 - sum (states a) (M i).

(** Dobrushin's formula, and what is left of it when the powers are rounded down. *)
Record rounded_powers a : Prop := {
  dobrushin_formula : forall k c,
    mu_le a k c <->
    forall i j, In i (states a) -> In j (states a) -> 1 - overlap a (kernel_power a k) i j <= c;
  rounded_kernel : forall M,
    (forall i j, In i (states a) -> In j (states a) -> 0 <= M i j <= kernel a i j) ->
    below_power a 1 M;
  rounded_product : forall j k M N P, below_power a j M -> below_power a k N ->
    (forall i l, In i (states a) -> In l (states a) -> 0 <= P i l <= vec_mat a (M i) N l) ->
    below_power a (j + k) P;
  rounded_upper : forall k M c, below_power a k M ->
    (forall i j, In i (states a) -> In j (states a) -> 1 - overlap a M i j <= c) -> mu_le a k c;
  rounded_lower : forall k M c i j, below_power a k M -> mu_le a k c ->
    In i (states a) -> In j (states a) ->
    1 - overlap a M i j - deficit a M i - deficit a M j <= c }.

(** η ≤ 1 + Σμ, at every horizon. *)
Definition eta_from_sum a (mu : nat -> R -> Prop) : Prop :=
  forall total T, sum_mu_le mu total -> eta (nsymbols a) (weight a) T <= 1 + total.

(** A law p is within Σμ·‖p − pA‖₁ of any stationary law. *)
Definition near_stationary a : Prop :=
  forall total p pi, sum_mu_le (mu_le a) total ->
  distribution (states a) p -> distribution (states a) pi ->
  (forall j, In j (states a) -> vec_mat a pi (kernel a) j = pi j) ->
  l1_norm (states a) (fun j => p j - pi j)
  <= total * l1_norm (states a) (fun j => p j - vec_mat a p (kernel a) j).

(** project.mixing *)
Definition mixing_statement : Prop :=
  forall a, probabilistic a ->
  few_powers (mu_le a) /\ rounded_powers a /\ eta_from_sum a (mu_le a) /\ near_stationary a.

(** spectral.lemma2: Lemma 2. *)
Definition lemma2_statement : Prop :=
  forall a C theta T, probabilistic a -> geometric (mu_le a) C theta ->
  eta (nsymbols a) (weight a) T <= C / (theta * (1 - theta)).

(** * Radii from mixing (the paper, section 3.3; docs/theory.md, "The sharpened radius") *)

(** N = n_U·n_V, d = min(|U||V|, 2N) and m = Σ f̄_t(uv). *)
Definition length_count (ws : list word) : nat := length (nodup Nat.eq_dec (map (@length nat) ws)).
Definition length_pairs (B : basis) : nat := length_count (prefixes B) * length_count (suffixes B).
Definition dimension (B : basis) : nat :=
  Nat.min (length (prefixes B) * length (suffixes B)) (2 * length_pairs B).
Definition mass a (B : basis) (t : nat) : R := sum (entries B) (Hbar a B t).

(** √((1 + (L − 1)/t)·ln(1/δ)/(2t)), a factor of all three radii. *)
Definition deviation (L t : nat) (delta : R) : R :=
  sqrt ((1 + (INR L - 1) / INR t) * ln (1 / delta) / (2 * INR t)).

Definition entry_radius (L : nat) (C theta : R) (t : nat) (delta : R) : R :=
  INR L * C / (theta * (1 - theta)) * deviation L t delta.

Definition theorem3_radius (B : basis) (m C theta : R) (t : nat) (delta : R) : R :=
  (sqrt (INR (window B)) + sqrt (2 * C / (1 - theta))) * sqrt (2 * m / INR t)
  + 2 * sqrt (INR (dimension B)) * entry_radius (window B) C theta t delta.

Definition sharpened_radius (B : basis) (m total : R) (t : nat) (delta : R) : R :=
  sqrt ((2 * INR (window B) - 1 + 4 * total) * m / INR t)
  + INR (window B) * sqrt (INR (dimension B)) * (1 + total) * deviation (window B) t delta.

(** Each tail of the entry (u, v) beyond r has probability at most δ. *)
Definition is_entry_radius a (B : basis) (t : nat) (uv : word * word) (delta r : R) : Prop :=
  Prob a (horizon B t) (fun w => Hhat t w uv - Hbar a B t uv > r) <= delta /\
  Prob a (horizon B t) (fun w => Hbar a B t uv - Hhat t w uv > r) <= delta.

(** spectral.theorem2: Theorem 2, as in Appendix D. The paper has L = |uv|. *)
Definition theorem2_statement : Prop :=
  forall a B t delta C theta uv L,
  probabilistic a -> valid_basis a B -> (1 <= t)%nat -> 0 < delta < 1 ->
  geometric (mu_le a) C theta -> In uv (entries B) -> (length (entry_word uv) <= L)%nat ->
  is_entry_radius a B t uv delta (entry_radius L C theta t delta).

(** P(‖Ĥ − H̄_t‖₂ ≥ r) ≤ δ. This is a little more than [is_radius], and is how the paper puts it. *)
Definition is_strict_radius a (B : basis) (t : nat) (delta r : R) : Prop :=
  Prob a (horizon B t) (fun w => forall less, less < r -> error_exceeds a B t less w) <= delta.

(** spectral.theorem3: Theorem 3, with any upper bound m on the mass. *)
Definition theorem3_statement : Prop :=
  forall a B t delta C theta m,
  probabilistic a -> valid_basis a B -> (1 <= t)%nat -> 0 < delta < 1 ->
  geometric (mu_le a) C theta -> mass a B t <= m ->
  is_strict_radius a B t delta (theorem3_radius B m C theta t delta).

(** The sharpened radius holds with any upper bound m on the mass, and N is such a bound. *)
Definition sharpened_from_sum a (mu : nat -> R -> Prop) : Prop :=
  forall B t delta total, valid_basis a B -> (1 <= t)%nat -> 0 < delta < 1 -> sum_mu_le mu total ->
  mass a B t <= INR (length_pairs B) /\
  forall m, mass a B t <= m -> is_radius a B t delta (sharpened_radius B m total t delta).

(** * Signed automata (the paper, section 4) *)

(** K is a convex cone of columns that meets conditions 1) to 3) of section 4.1, and αβ = 1 and
    Aβ = β. There may be many such cones. The paper also takes K to be proper and the automaton
    minimal; nothing below needs that. *)
Record backward_cone a (K : vector -> Prop) : Prop := {
  cone_coordinates : forall y z, (forall i, In i (states a) -> y i = z i) -> K y -> K z;
  cone_add : forall y z, K y -> K z -> K (fun i => y i + z i);
  cone_scale : forall c y, 0 <= c -> K y -> K (fun i => c * y i);
  cone_final : K (final a);
  cone_invariant : forall s y, In s (symbols a) -> K y -> K (mat_vec a (transition a s) y);
  cone_initial : forall y, K y -> 0 <= dot (states a) (initial a) y;
  cone_total : dot (states a) (initial a) (final a) = 1;
  cone_kernel : forall i, In i (states a) -> mat_vec a (kernel a) (final a) i = final a i }.

(** ‖y‖_β ≤ 1, that is −β ≤_K y ≤_K β. *)
Definition in_unit_ball a (K : vector -> Prop) (y : vector) : Prop :=
  K (fun i => final a i + y i) /\ K (fun i => final a i - y i).

(** ‖x‖_{β,∗} ≤ r. *)
Definition dual_norm_le a (K : vector -> Prop) (x : vector) (r : R) : Prop :=
  forall y, in_unit_ball a K y -> dot (states a) x y <= r.

(** μ_k ≤ c, where μ_k is the dual norm of ν ↦ νA^k on the rows with νβ = 0. *)
Definition cone_mu_le a (K : vector -> Prop) (k : nat) (c : R) : Prop :=
  0 <= c /\
  forall nu r, dot (states a) nu (final a) = 0 ->
  dual_norm_le a K nu r -> dual_norm_le a K (vec_power a nu k) (c * r).

(** spectral.lemma3: Lemma 3. ‖A_wβ‖_β ≤ 1 and ‖αA_w‖_{β,∗} = αA_wβ. *)
Definition lemma3_statement : Prop :=
  forall a K w, backward_cone a K -> word_over (nsymbols a) w ->
  in_unit_ball a K (backward a w) /\
  forall r, dual_norm_le a K (vec_word a (initial a) w) r <-> weight a w <= r.

(** spectral.lemma4: Lemma 4. *)
Definition lemma4_statement : Prop :=
  forall a K C theta T, backward_cone a K -> geometric (cone_mu_le a K) C theta ->
  eta (nsymbols a) (weight a) T <= C / (theta * (1 - theta)).

(** spectral.theorem5: Theorem 5, with any upper bound m on the mass. *)
Definition theorem5_statement : Prop :=
  forall a K B t delta C theta m,
  backward_cone a K -> valid_basis a B -> (1 <= t)%nat -> 0 < delta < 1 ->
  geometric (cone_mu_le a K) C theta -> mass a B t <= m ->
  is_strict_radius a B t delta (theorem3_radius B m C theta t delta).

(** project.sharpened, for probabilistic and for signed automata. *)
Definition sharpened_statement : Prop :=
  (forall a, probabilistic a -> sharpened_from_sum a (mu_le a)) /\
  (forall a K, backward_cone a K -> sharpened_from_sum a (cone_mu_le a K)).
