(** The specification: every definition and every statement, and no proof.

    Part I follows the paper: Balle and Maillard, "Spectral Learning from a Single Trajectory under
    Finite-State Policies" (2017). Part II follows docs/theory/proofs.md, and Part III says what a
    certificate claims. [NAME_statement] is proved as [NAME], and [NAME_example] applies it. The
    comment above a statement gives, in brackets, the ids of the ledger's claims that it states. *)
From Coq Require Import QArith Reals List.
From Coq Require ClassicalDedekindReals.
Import ListNotations.
Local Open Scope R_scope.

(** * Finite sums, norms and probability *)

(** Σ f(x) over the members x of a list. *)
Fixpoint sum {X} (xs : list X) (f : X -> R) : R :=
  match xs with [] => 0 | x :: rest => f x + sum rest f end.

(** The largest f(x) over a list, or 0 if that is more. *)
Definition maximum {X} (xs : list X) (f : X -> R) : R := fold_right Rmax 0 (map f xs).

(** A vector is a function, of which only the values at the listed indices count. *)
Definition dot {I} (indices : list I) (x y : I -> R) : R := sum indices (fun i => x i * y i).
Definition norm {I} (indices : list I) (x : I -> R) : R := sqrt (dot indices x x).
Definition l1_norm {I} (indices : list I) (x : I -> R) : R := sum indices (fun i => Rabs (x i)).

(** Σ_{k<n} c_k·Y_k. *)
Definition combination {J} (n : nat) (c : nat -> R) (Y : nat -> J -> R) : J -> R :=
  fun j => sum (seq 0 n) (fun k => c k * Y k j).

(** ‖M‖₂ ≤ r, said without singular values: xᵀMy ≤ r‖x‖‖y‖ for all x and y. *)
Definition spectral_norm_le {I J} (rows : list I) (columns : list J) (M : I * J -> R) r : Prop :=
  0 <= r /\
  forall x y, sum rows (fun i => sum columns (fun j => x i * M (i, j) * y j))
              <= r * (norm rows x * norm columns y).

(** 1 if P holds and 0 if not. The axiom is one that the real numbers already need. *)
Definition indicator (P : Prop) : R := if ClassicalDedekindReals.sig_not_dec P then 1 else 0.

Definition distribution {X} (outcomes : list X) (p : X -> R) : Prop :=
  (forall x, In x outcomes -> 0 <= p x) /\ sum outcomes p = 1.
Definition mean {X} (outcomes : list X) (p f : X -> R) : R := sum outcomes (fun x => p x * f x).
Definition chance {X} (outcomes : list X) (p : X -> R) (event : X -> Prop) : R :=
  mean outcomes p (fun x => indicator (event x)).

(** * Part I. The paper *)

(** ** Words and weighted automata (section 2) *)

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

(** ** η-mixing (section 2) *)

(** f(w) is the probability that a random infinite word on k symbols begins with w. *)
Record word_process (k : nat) (f : word -> R) : Prop := {
  prefix_nonneg : forall w, word_over k w -> 0 <= f w;
  prefix_empty : f [] = 1;
  prefix_extends : forall w, word_over k w -> sum (seq 0 k) (fun s => f (w ++ [s])) = f w }.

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

(** [spectral.theorem1]: Theorem 1, for any process, with both tails. *)
Definition theorem1_statement : Prop :=
  forall k f T g eps, word_process k f -> lipschitz k T 1 g -> 0 < eps ->
  let expected := mean (words k T) f g in
  let bound := exp (- 2 * eps ^ 2 * INR T / eta k f T ^ 2) in
  chance (words k T) f (fun w => g w - expected > eps * INR T) <= bound /\
  chance (words k T) f (fun w => expected - g w > eps * INR T) <= bound.

(** ** Hankel blocks and radii (sections 3.1 and 3.2) *)

(** U and V. A block is a function on the pairs (u, v). *)
Record basis := { prefixes : list word; suffixes : list word }.
Definition entries (B : basis) : list (word * word) := list_prod (prefixes B) (suffixes B).
Definition entry_word (uv : word * word) : word := fst uv ++ snd uv.

(** The block whose entry (u, v) is f(uv). *)
Definition hankel (f : word -> R) (uv : word * word) : R := f (entry_word uv).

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

(** f̄_t(w), the mean over s < t of the probability that w starts after s symbols. *)
Definition average_weight a (t : nat) (w : word) : R :=
  sum (seq 0 t) (fun s => dot (states a) (initial a) (power_vec a s (backward a w))) / INR t.

(** [spectral.algorithm2]: E Ĥ is the block of f̄_t, which is how the paper defines H̄_t. *)
Definition algorithm2_statement : Prop :=
  forall a B t uv, stochastic a -> valid_basis a B -> In uv (entries B) ->
  Hbar a B t uv = hankel (average_weight a t) uv.

(** The event ‖Ĥ − H̄_t‖₂ > r. *)
Definition error_exceeds a (B : basis) (t : nat) (r : R) (trajectory : word) : Prop :=
  ~ spectral_norm_le (prefixes B) (suffixes B) (fun uv => Hhat t trajectory uv - Hbar a B t uv) r.

(** P(‖Ĥ − H̄_t‖₂ > r) ≤ δ. *)
Definition is_radius a (B : basis) (t : nat) (delta r : R) : Prop :=
  Prob a (horizon B t) (error_exceeds a B t r) <= delta.

(** P(‖Ĥ − H̄_t‖₂ ≥ r) ≤ δ. This is a little more than [is_radius], and is how the paper puts it. *)
Definition is_strict_radius a (B : basis) (t : nat) (delta r : R) : Prop :=
  Prob a (horizon B t) (fun w => forall less, less < r -> error_exceeds a B t less w) <= delta.

(** A radius about the same H̄_t, though the trajectory starts from any law on the states. *)
Definition is_any_start_radius a (B : basis) (t : nat) (delta r : R) : Prop :=
  forall start, distribution (states a) start ->
  Prob (starting_at a start) (horizon B t) (error_exceeds a B t r) <= delta.

(** Each tail of the entry (u, v) beyond r has probability at most δ. *)
Definition is_entry_radius a (B : basis) (t : nat) (uv : word * word) (delta r : R) : Prop :=
  Prob a (horizon B t) (fun w => Hhat t w uv - Hbar a B t uv > r) <= delta /\
  Prob a (horizon B t) (fun w => Hbar a B t uv - Hhat t w uv > r) <= delta.

(** ** Concentration for probabilistic automata (section 3.3) *)

(** μ_k ≤ c, where μ_k is the norm of ν ↦ νA^k on the rows that sum to 0. *)
Definition mu_le a (k : nat) (c : R) : Prop :=
  0 <= c /\
  forall nu, sum (states a) nu = 0 ->
  l1_norm (states a) (vec_power a nu k) <= c * l1_norm (states a) nu.

(** μ_k ≤ Cθ^k for all k, where [mu k c] says that μ_k ≤ c: in this norm, or in a cone's. With two
    states or more, μ₀ = 1 gives 1 ≤ C. With one there is no row ν but 0, and Lemma 2 would fail for
    a small C, so we ask for 1 ≤ C outright. *)
Definition geometric (mu : nat -> R -> Prop) (C theta : R) : Prop :=
  1 <= C /\ 0 < theta < 1 /\ forall k, mu k (C * theta ^ k).

(** [spectral.lemma2]: Lemma 2. *)
Definition lemma2_statement : Prop :=
  forall a C theta T, probabilistic a -> geometric (mu_le a) C theta ->
  eta (nsymbols a) (weight a) T <= C / (theta * (1 - theta)).

(** N = n_U·n_V, d = min(|U||V|, 2N) and m = Σ f̄_t(uv). *)
Definition length_count (ws : list word) : nat := length (nodup Nat.eq_dec (map (@length nat) ws)).
Definition length_pairs (B : basis) : nat := length_count (prefixes B) * length_count (suffixes B).
Definition dimension (B : basis) : nat :=
  Nat.min (length (prefixes B) * length (suffixes B)) (2 * length_pairs B).
Definition mass a (B : basis) (t : nat) : R := sum (entries B) (Hbar a B t).

(** √((1 + (L − 1)/t)·ln(1/δ)/(2t)), a factor of each radius that rests on mixing. *)
Definition deviation (L t : nat) (delta : R) : R :=
  sqrt ((1 + (INR L - 1) / INR t) * ln (1 / delta) / (2 * INR t)).

Definition entry_radius (L : nat) (C theta : R) (t : nat) (delta : R) : R :=
  INR L * C / (theta * (1 - theta)) * deviation L t delta.

Definition theorem3_radius (B : basis) (m C theta : R) (t : nat) (delta : R) : R :=
  (sqrt (INR (window B)) + sqrt (2 * C / (1 - theta))) * sqrt (2 * m / INR t)
  + 2 * sqrt (INR (dimension B)) * entry_radius (window B) C theta t delta.

(** [spectral.theorem2]: Theorem 2, as in Appendix D. The paper has L = |uv|. *)
Definition theorem2_statement : Prop :=
  forall a B t delta C theta uv L,
  probabilistic a -> valid_basis a B -> (1 <= t)%nat -> 0 < delta < 1 ->
  geometric (mu_le a) C theta -> In uv (entries B) -> (length (entry_word uv) <= L)%nat ->
  is_entry_radius a B t uv delta (entry_radius L C theta t delta).

(** [spectral.theorem3]: Theorem 3, with any upper bound m on the mass. *)
Definition theorem3_statement : Prop :=
  forall a B t delta C theta m,
  probabilistic a -> valid_basis a B -> (1 <= t)%nat -> 0 < delta < 1 ->
  geometric (mu_le a) C theta -> mass a B t <= m ->
  is_strict_radius a B t delta (theorem3_radius B m C theta t delta).

(** ** Signed automata (section 4) *)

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

(** [spectral.section4.weights] *)
Definition cone_weights_statement : Prop :=
  forall a K T, backward_cone a K ->
  stochastic a /\ distribution (words (nsymbols a) T) (weight a).

(** A state is a row x with xβ = 1 that is non-negative on K, so it can take the place of α. *)
Definition is_state a (K : vector -> Prop) (x : vector) : Prop :=
  dot (states a) x (final a) = 1 /\ forall y, K y -> 0 <= dot (states a) x y.

(** ‖y‖_β ≤ r, that is −rβ ≤_K y ≤_K rβ. *)
Definition cone_norm_le a (K : vector -> Prop) (y : vector) (r : R) : Prop :=
  K (fun i => r * final a i + y i) /\ K (fun i => r * final a i - y i).

(** The same for r = 1. *)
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

Definition orthant a (y : vector) : Prop := forall i, In i (states a) -> 0 <= y i.
Definition sup_norm a (y : vector) : R := maximum (states a) (fun i => Rabs (y i)).

(** [spectral.section4.orthant]. So what is stated for any cone holds for a probabilistic automaton,
    with the ℓ∞ and ℓ₁ norms, and with the laws on its hidden states as the states. *)
Definition orthant_norms_statement : Prop :=
  forall a, probabilistic a -> let K := orthant a in
  backward_cone a K /\
  (forall x, distribution (states a) x -> is_state a K x) /\
  (forall y r, 0 <= r -> cone_norm_le a K y r <-> sup_norm a y <= r) /\
  (forall x r, dual_norm_le a K x r <-> l1_norm (states a) x <= r) /\
  (forall k c, mu_le a k c <-> cone_mu_le a K k c).

(** [spectral.lemma3]: Lemma 3. ‖A_wβ‖_β ≤ 1 and ‖αA_w‖_{β,∗} = αA_wβ. *)
Definition lemma3_statement : Prop :=
  forall a K w, backward_cone a K -> word_over (nsymbols a) w ->
  in_unit_ball a K (backward a w) /\
  forall r, dual_norm_le a K (vec_word a (initial a) w) r <-> weight a w <= r.

(** [spectral.lemma4]: Lemma 4. *)
Definition lemma4_statement : Prop :=
  forall a K C theta T, backward_cone a K -> geometric (cone_mu_le a K) C theta ->
  eta (nsymbols a) (weight a) T <= C / (theta * (1 - theta)).

(** Theorem 2 for any cone, which the paper does not state. *)
Definition cone_entry_radius_statement : Prop :=
  forall a K B t delta C theta uv L,
  backward_cone a K -> valid_basis a B -> (1 <= t)%nat -> 0 < delta < 1 ->
  geometric (cone_mu_le a K) C theta -> In uv (entries B) -> (length (entry_word uv) <= L)%nat ->
  is_entry_radius a B t uv delta (entry_radius L C theta t delta).

(** [spectral.theorem5]: Theorem 5, with any upper bound m on the mass. *)
Definition theorem5_statement : Prop :=
  forall a K B t delta C theta m,
  backward_cone a K -> valid_basis a B -> (1 <= t)%nat -> 0 < delta < 1 ->
  geometric (cone_mu_le a K) C theta -> mass a B t <= m ->
  is_strict_radius a B t delta (theorem3_radius B m C theta t delta).

(** * Part II. The results of docs/theory/proofs.md *)

(** ** Mixing from a few powers *)

(** Σ_{k≥0} μ_k ≤ total. *)
Definition sum_mu_le (mu : nat -> R -> Prop) (total : R) : Prop :=
  exists b, (forall k, mu k (b k)) /\ forall n, sum (seq 0 n) b <= total.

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

(** [project.mixing], [project.mixing.submultiplicative], [project.mixing.rounding],
    [project.mixing.stationary], [spectral.lemma2.sum], [spectral.lemma4.sum] *)
Definition mixing_statement : Prop :=
  (forall a, probabilistic a ->
     few_powers (mu_le a) /\ rounded_powers a /\ eta_from_sum a (mu_le a) /\ near_stationary a) /\
  (forall a K, backward_cone a K ->
     few_powers (cone_mu_le a K) /\ eta_from_sum a (cone_mu_le a K)).

(** ** The sharpened radius *)

Definition sharpened_radius (B : basis) (m total : R) (t : nat) (delta : R) : R :=
  sqrt ((2 * INR (window B) - 1 + 4 * total) * m / INR t)
  + INR (window B) * sqrt (INR (dimension B)) * (1 + total) * deviation (window B) t delta.

(** The sharpened radius holds with any upper bound m on the mass, and N is such a bound. *)
Definition sharpened_from_sum a (mu : nat -> R -> Prop) : Prop :=
  forall B t delta total, valid_basis a B -> (1 <= t)%nat -> 0 < delta < 1 -> sum_mu_le mu total ->
  mass a B t <= INR (length_pairs B) /\
  forall m, mass a B t <= m -> is_radius a B t delta (sharpened_radius B m total t delta).

(** [project.sharpened], for probabilistic and for signed automata. *)
Definition sharpened_statement : Prop :=
  (forall a, probabilistic a -> sharpened_from_sum a (mu_le a)) /\
  (forall a K, backward_cone a K -> sharpened_from_sum a (cone_mu_le a K)).

(** ** Poisson's equation and the variance radius *)

(** The entries with uv ≠ ε. Summing over entries gives each word w its weight c_w. *)
Definition proper_entries (B : basis) : list (word * word) :=
  filter (fun uv => 0 <? length (entry_word uv))%nat (entries B).

Section PoissonWitness.
(** [size y] stands for ‖y‖_β, or for any bound on it. *)
Variables (a : automaton) (size : vector -> R) (p : vector) (G : matrix).

(** R = I − βp + (A − I)G. *)
Definition residual_matrix : matrix := fun i j =>
  indicator (i = j) - final a i * p j + (sum (states a) (fun k => kernel a i k * G k j) - G i j).

(** h_w, g_w and r_w. *)
Definition centre (w : word) : R := dot (states a) p (backward a w).
Definition word_potential (w : word) : vector := mat_vec a G (backward a w).
Definition word_residual (w : word) : vector := mat_vec a residual_matrix (backward a w).

(** b(∞), b(t) and the bound on m. *)
Definition lasting_bias B : R := norm (entries B) (hankel (fun w => size (word_residual w))).
Definition bias_bound B (t : nat) : R :=
  lasting_bias B + 2 * norm (entries B) (hankel (fun w => size (word_potential w))) / INR t.
Definition mass_bound B (t : nat) : R :=
  sum (entries B)
      (hankel (fun w => centre w + size (word_residual w) + 2 * size (word_potential w) / INR t)).

(** O_{w,j}. *)
Definition self_overlap (w : word) (j : nat) : vector := fun i =>
  indicator (skipn j w = firstn (length w - j) w) * word_vec a (firstn j w) (backward a w) i.

(** y_w and y. *)
Definition word_covariance (w : word) : vector := fun i =>
  let l := length w in let h := centre w in let g := word_potential w in
  (1 - 2 * INR l * h) * backward a w i + (2 * INR l - 1) * h * h * final a i
  + 2 * sum (seq 1 (l - 1)) (fun j => self_overlap w j i - h * power_vec a j (backward a w) i)
  + 2 * (word_vec a w g i - h * power_vec a l g i).
Definition covariance B : vector := fun i =>
  sum (proper_entries B) (hankel (fun w => word_covariance w i)).

(** ϱ, a, e and B. *)
Definition variance_floor B : R :=
  2 * sum (proper_entries B) (hankel (fun w => (1 + Rabs (centre w)) * size (word_residual w))).
Definition variance_rate B : R :=
  Rmax 0 (dot (states a) p (covariance B) + size (mat_vec a residual_matrix (covariance B))).
Definition variance_offset B : R := 2 * size (mat_vec a G (covariance B)).
Definition variance_boundary B : R :=
  INR (window B) * (sqrt (INR (length_pairs B)) + norm (proper_entries B) (hankel centre))
  + norm (proper_entries B) (hankel (fun w => size (word_potential w))).

(** V = t²·E‖Ĥ − h‖²_F, over the non-empty words. *)
Definition square_error B (t : nat) : R :=
  Expect a (horizon B t) (fun trajectory =>
    sum (proper_entries B) (fun uv => (INR t * (Hhat t trajectory uv - hankel centre uv)) ^ 2)).

(** ϱt² + at + e, and the radius (B + √(B² + ϱt² + at + e))/(t√δ). *)
Definition variance_growth B (t : nat) : R :=
  variance_floor B * INR t ^ 2 + variance_rate B * INR t + variance_offset B.
Definition variance_radius B (t : nat) (delta : R) : R :=
  (variance_boundary B + sqrt (variance_boundary B ^ 2 + variance_growth B t))
  / (INR t * sqrt delta).
End PoissonWitness.

(** [project.poisson.decomposition], equation (1): y = β(py) + (I − A)Gy + Ry. *)
Definition poisson_identity_statement : Prop :=
  forall a p G y i, In i (states a) ->
  y i = final a i * dot (states a) p y + (mat_vec a G y i - power_vec a 1 (mat_vec a G y) i)
        + mat_vec a (residual_matrix a p G) y i.

Definition bounds_norm a K (size : vector -> R) : Prop := forall y, cone_norm_le a K y (size y).

(** [project.poisson]: equation (2) for any state x, the bias and the mass. *)
Definition poisson_statement : Prop :=
  forall a K size p G t, backward_cone a K -> bounds_norm a K size ->
  (forall x y, is_state a K x ->
     Rabs (sum (seq 0 t) (fun s => dot (states a) x (power_vec a s y)) - INR t * dot (states a) p y)
     <= 2 * size (mat_vec a G y) + INR t * size (mat_vec a (residual_matrix a p G) y)) /\
  forall B, valid_basis a B -> (1 <= t)%nat ->
    norm (entries B) (fun uv => Hbar a B t uv - hankel (centre a p) uv)
    <= bias_bound a size p G B t /\
    mass a B t <= mass_bound a size p G B t.

(** [project.variance], [project.variance.self-bound], for any cone. From another start the radius
    grows by the bias, and it falls as t grows. *)
Definition variance_statement : Prop :=
  forall a K size p G B t delta,
  backward_cone a K -> bounds_norm a K size -> valid_basis a B -> (1 <= t)%nat -> 0 < delta ->
  let V := square_error a p B t in let r := variance_radius a size p G B t delta in
  V <= variance_growth a size p G B t + 2 * variance_boundary a size p G B * sqrt V /\
  is_radius a B t delta r /\
  (forall start, is_state a K start ->
     Prob (starting_at a start) (horizon B t) (error_exceeds a B t (r + bias_bound a size p G B t))
     <= delta) /\
  forall later, (t <= later)%nat -> variance_radius a size p G B later delta <= r.

(** ** Martingale inequalities *)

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

(** [cited.freedman]: for real martingale differences D_k ≤ b, and M = Σ D_k. Each step has
    finitely many outcomes. *)
Definition freedman_statement : Prop :=
  forall State Move (P : process State Move) (D : State -> Move -> R) b t start,
  lawful P -> possible P start ->
  (forall z, possible P z -> step_mean P z (D z) = 0) ->
  (forall z m, possible P z -> In m (moves P z) -> D z m <= b) ->
  bernstein_tail (Prob_paths P t start) (along P D start)
    (predictable P (fun z m => D z m * D z m) start) b 1.

(** [cited.pinelis], [project.martingale.vector-tail]: for vectors of any finite dimension with
    ‖D_k‖ ≤ b, and M = ‖Σ D_k‖. Each step has finitely many outcomes. *)
Definition pinelis_statement : Prop :=
  forall State Move (P : process State Move) I (indices : list I) (D : State -> Move -> I -> R)
    b t start,
  lawful P -> possible P start ->
  (forall z i, possible P z -> In i indices -> step_mean P z (fun m => D z m i) = 0) ->
  (forall z m, possible P z -> In m (moves P z) -> norm indices (D z m) <= b) ->
  bernstein_tail (Prob_paths P t start)
    (fun path => norm indices (fun i => along P (fun z m => D z m i) start path))
    (predictable P (fun z m => dot indices (D z m) (D z m)) start) b 2.

(** ** The martingale radius *)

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
Definition expected_total (x : word) (q : nat) : word * word -> R := hankel (fun w =>
  word_potential a G w q + sum (seq 0 (length x)) (fun k => expected_count a (skipn k x) q w)).

(** g(z), ρ(z), and the D of the move m from z. *)
Definition window_potential (z : word * nat) uv : R :=
  expected_total (fst z) (snd z) uv - INR (window B - 1) * hankel (centre a p) uv.
Definition window_residual (z : word * nat) uv : R := word_residual a p G (entry_word uv) (snd z).
Definition window_increment (z : word * nat) (m : nat * nat) uv : R :=
  expected_total (fst z ++ [fst m]) (snd m) uv - expected_total (fst z) (snd z) uv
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

(** ** The moment radius *)

(** Formal power series in λ, as their coefficients. *)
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

Definition quadratic {I} (indices : list I) (M : I -> I -> R) (x : I -> R) : R :=
  sum indices (fun i => x i * dot indices (M i) x).

(** SX, for a matrix S whose rows are numbered from 0 and whose columns are the entries. *)
Definition shaped (B : basis) (S : nat -> word * word -> R) (X : word * word -> R) : vector :=
  fun k => dot (entries B) (S k) X.

(** ‖X‖₂ ≤ ‖SX‖ for every block X, where S has d rows. *)
Definition is_shape (B : basis) (d : nat) (S : nat -> word * word -> R) : Prop :=
  forall X, spectral_norm_le (prefixes B) (suffixes B) X (norm (seq 0 d) (shaped B S X)).

(** The shape's lemma: S is square, Y changes sign when v and v′ are exchanged, and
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

(** An exact solution lies near any p and G whose R is small, and it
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

(** ū_j(z) of equation (3), where y is the size d_e of each move. *)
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

(** Inequality (4): x^m/m! ≥ [λ^m] (exp(tκ̄)·exp(2B₁λ)·B + exp(xλ)·(B − B₀)). *)
Definition moment_inequality (m t : nat) (kappa boundary : series) (x : R) : Prop :=
  series_mul (series_exp (fun j => INR t * kappa j))
             (series_mul (exp_line (2 * boundary 1%nat)) boundary) m
  + sum (seq 1 m) (fun j => boundary j * exp_line x (m - j)%nat)
  <= exp_line x m.

(** [project.moment], for probabilistic automata with no weights on the labels: from any start
    E‖S(Ĥ − H̄_t)‖^m ≤ (x/t)^m, and x/(t·δ^(1/m)) is a radius. *)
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

(** ** A lower bound on the quantile *)

(** Selberg's polynomial T, with K harmonics. *)
Definition selberg_polynomial (K : nat) (rho x : R) : R :=
  let c k := let u := INR k / INR (S K) in
    ((1 - u) * (cos (PI * u) / sin (PI * u)) + 1 / PI) * sin (2 * PI * INR k * rho)
    + (1 - u) * cos (2 * PI * INR k * rho) in
  2 * rho + 1 / INR (S K)
  + 2 / INR (S K) * sum (seq 1 K) (fun k => c k * cos (2 * PI * INR k * x)).

(** [cited.selberg] *)
Definition selberg_statement : Prop :=
  forall K rho x, 0 <= rho ->
  0 <= selberg_polynomial K rho x /\ (Rabs x <= rho -> 1 <= selberg_polynomial K rho x).

(** [project.quantile], where the vectors x and y are the text's a and b. *)
Definition quantile_statement : Prop :=
  forall a B t delta K rho period x y, stochastic a -> 0 <= rho -> 0 < period ->
  let size := norm (prefixes B) x * norm (suffixes B) y in
  let form trajectory := sum (prefixes B) (fun u => sum (suffixes B) (fun v =>
    x u * (Hhat t trajectory (u, v) - Hbar a B t (u, v)) * y v)) in
  0 < size ->
  Expect a (horizon B t) (fun trajectory => selberg_polynomial K rho (form trajectory / period))
  < 1 - delta ->
  delta < Prob a (horizon B t) (error_exceeds a B t (rho * period / size)).

(** ** Singular values and the rank *)

Section Matrices.
Context {I J : Type} (rows : list I) (columns : list J).

Definition times (M : I * J -> R) (y : J -> R) : I -> R :=
  fun i => sum columns (fun j => M (i, j) * y j).

(** Not every c_k is 0. *)
Definition nontrivial (n : nat) (c : vector) : Prop := exists k, (k < n)%nat /\ c k <> 0.

(** There are n independent vectors on whose span ‖My‖ ≥ s‖y‖. *)
Definition stretches (M : I * J -> R) (n : nat) (s : R) : Prop :=
  exists Y, forall c, nontrivial n c ->
  let y := combination n c Y in 0 < norm columns y /\ s * norm columns y <= norm rows (times M y).

(** σ is σ_n(M), the n-th largest singular value, by Courant and Fischer's max-min formula.
    It is 0 if M has fewer than n columns. *)
Definition singular_value (M : I * J -> R) (n : nat) (sigma : R) : Prop :=
  is_lub (fun s => s = 0 \/ stretches M n s) sigma.

(** Exactly n singular values are above r, for n ≥ 1. *)
Definition count_above (M : I * J -> R) (r : R) (n : nat) : Prop :=
  exists last next, singular_value M n last /\ singular_value M (S n) next /\ next <= r < last.
End Matrices.

(** XHYᵀ, where X and Y are given by their rows. *)
Definition compressed {I J} (rows : list I) (columns : list J)
    (X : nat * I -> R) (H : I * J -> R) (Y : nat * J -> R) (kl : nat * nat) : R :=
  sum rows (fun i => X (fst kl, i) * times columns H (fun j => Y (snd kl, j)) i).

(** The whole Hankel matrix of f, over k symbols, is a product through n dimensions. *)
Definition rank_le (k : nat) (f : word -> R) (n : nat) : Prop :=
  exists P S : word -> vector, forall u v, word_over k u -> word_over k v ->
  f (u ++ v) = dot (seq 0 n) (P u) (S v).
Definition has_rank k f n : Prop := rank_le k f n /\ forall m, rank_le k f m -> (n <= m)%nat.

(** The span of the first n rows of F holds x, and [step s] maps it into itself for each symbol. *)
Definition in_span a (n : nat) (F : matrix) (x : vector) : Prop :=
  exists c, forall j, In j (states a) -> x j = combination n c F j.
Definition invariant_span a (n : nat) (F : matrix) (x : vector) (step : nat -> vector -> vector) :=
  in_span a n F x /\ forall s k, In s (symbols a) -> (k < n)%nat -> in_span a n F (step s (F k)).

(** [cited.weyl]: singular values exist and fall with n, and adding E moves each by at most ‖E‖₂. *)
Definition weyl_statement : Prop :=
  forall I J (rows : list I) (columns : list J) M n, (1 <= n)%nat ->
  (exists sigma, singular_value rows columns M n sigma) /\
  (forall sigma next, singular_value rows columns M n sigma ->
     singular_value rows columns M (S n) next -> next <= sigma) /\
  forall E r sigma sigma', spectral_norm_le rows columns E r ->
  singular_value rows columns M n sigma ->
  singular_value rows columns (fun ij => M ij + E ij) n sigma' -> Rabs (sigma' - sigma) <= r.

(** [project.rank.upper]: the number of states bounds the rank, and so does rank(FBᵀ).
    A bound for f is one for f̄_t. *)
Definition rank_upper_statement : Prop :=
  forall a, let k := nsymbols a in
  rank_le k (weight a) (nstates a) /\
  (forall nF F nB B n (P S : matrix),
     invariant_span a nF F (initial a) (fun s x => vec_mat a x (transition a s)) ->
     invariant_span a nB B (final a) (fun s => mat_vec a (transition a s)) ->
     (forall i j, (i < nF)%nat -> (j < nB)%nat ->
        dot (states a) (F i) (B j) = dot (seq 0 n) (P i) (S j)) ->
     rank_le k (weight a) n) /\
  (forall n t, rank_le k (weight a) n -> rank_le k (average_weight a t) n).

(** How σ_n is bounded from below: σ_n(H) ≥ σ_n(XHYᵀ)/(‖X‖‖Y‖); σ_n of an n × n matrix is at least
    its least absolute diagonal entry less the norm of the rest; ‖X‖² is at most the largest
    absolute row sum of XXᵀ. *)
Definition compression_statement : Prop :=
  forall n, (1 <= n)%nat -> let range := seq 0 n in
  (forall I J (rows : list I) (columns : list J) X H Y x y core sigma,
     spectral_norm_le range rows X x -> spectral_norm_le range columns Y y ->
     singular_value range range (compressed rows columns X H Y) n core ->
     singular_value rows columns H n sigma -> core <= sigma * (x * y)) /\
  (forall P d r sigma,
     (forall k, In k range -> d <= Rabs (P (k, k))) ->
     spectral_norm_le range range (fun kl => indicator (fst kl <> snd kl) * P kl) r ->
     singular_value range range P n sigma -> d - r <= sigma) /\
  (forall I (columns : list I) X x, 0 <= x ->
     (forall k, In k range ->
        sum range (fun l => Rabs (sum columns (fun i => X (k, i) * X (l, i)))) <= x * x) ->
     spectral_norm_le range columns X x).

(** [project.rank], [project.rank.lower], for any cone. U′ is any set of prefixes, H is H̄_t on
    U′ × V, and n bounds the rank. *)
Definition rank_statement : Prop :=
  forall a K size p G B U' n, backward_cone a K -> bounds_norm a K size -> valid_basis a B ->
  NoDup U' -> incl U' (prefixes B) -> (1 <= n)%nat -> rank_le (nsymbols a) (weight a) n ->
  let sigma_n M := singular_value U' (suffixes B) M n in
  let recovered t r trajectory := count_above U' (suffixes B) (Hhat t trajectory) r n in
  let bias := bias_bound a size p G B in
  (* If σ_n(H) > 0 the rank is n. Within r of H̄_t, Ĥ has at most n singular values above r, and
     exactly n if r < σ_n(H)/2. *)
  (forall t sigma, sigma_n (Hbar a B t) sigma ->
     (0 < sigma -> has_rank (nsymbols a) (weight a) n) /\
     forall r trajectory, ~ error_exceeds a B t r trajectory ->
       (forall next, singular_value U' (suffixes B) (Hhat t trajectory) (S n) next -> next <= r) /\
       (2 * r < sigma -> recovered t r trajectory)) /\
  forall sigma_h, sigma_n (hankel (centre a p)) sigma_h ->
  (* σ_n(H) is within b(t) of σ_n(h), and the rank is n if σ_n(h) > b(∞). *)
  (forall t sigma, (1 <= t)%nat -> sigma_n (Hbar a B t) sigma ->
     Rabs (sigma - sigma_h) <= bias t) /\
  (lasting_bias a size p G B < sigma_h -> has_rank (nsymbols a) (weight a) n) /\
  (* If h has a rank below n, then σ_n(h) = 0. *)
  (rank_le (nsymbols a) (centre a p) (n - 1) -> sigma_h = 0) /\
  (* Once 2r + b < σ_n(h), the rank is recovered at that length and at each later one. *)
  forall first r t r_t, (1 <= first <= t)%nat -> 2 * r + bias first < sigma_h -> r_t <= r ->
    (forall trajectory, ~ error_exceeds a B t r_t trajectory -> recovered t r_t trajectory) /\
    forall delta, is_radius a B t delta r_t ->
      Prob a (horizon B t) (fun trajectory => ~ recovered t r_t trajectory) <= delta.

(** ** The audits' e-process *)

(** Like a [word_process], but mass may be lost at each step. *)
Record sub_law (k : nat) (q : word -> R) : Prop := {
  sub_law_nonneg : forall w, word_over k w -> 0 <= q w;
  sub_law_empty : q [] <= 1;
  sub_law_step : forall w, word_over k w -> sum (seq 0 k) (fun s => q (w ++ [s])) <= q w }.

(** Π_i bet(w_1 … w_{i−1}, w_i): each bet depends only on the symbols before it. *)
Fixpoint product_of_bets (bet : word -> nat -> R) (w : word) : R :=
  match w with
  | [] => 1
  | s :: rest => bet [] s * product_of_bets (fun past => bet (s :: past)) rest
  end.

(** After some number of symbols, M is 0 or the evidence q/M has reached 1/δ. *)
Definition alarm (q M : word -> R) (delta : R) (trajectory : word) : Prop :=
  exists n, let w := firstn n trajectory in M w = 0 \/ 1 / delta <= q w / M w.

(** The largest probability that a hidden state gives to w. *)
Definition best_state_weight a (w : word) : R := maximum (states a) (backward a w).

(** Cut w into runs of the given lengths and a last one, and multiply g over the runs that have
    begun. The first argument of g is the list of earlier runs. *)
Fixpoint over_runs (lengths : list nat) (g : list word -> word -> R) (w : word) : R :=
  match lengths with
  | [] => g [] w
  | t :: later =>
      if (length w <=? t)%nat then g [] w
      else g [] (firstn t w) * over_runs later (fun runs => g (firstn t w :: runs)) (skipn t w)
  end.

(** [project.eprocess]: the audits' evidence is valid at every horizon. *)
Definition eprocess_statement : Prop :=
  (* Under any law f ≤ M, the evidence has mean at most 1, and an alarm has chance at most δ. *)
  (forall k f q M T delta, word_process k f -> sub_law k q -> 0 < delta ->
     (forall w, word_over k w -> f w <= M w) ->
     mean (words k T) f (fun w => q w / M w) <= 1 /\
     chance (words k T) f (alarm q M delta) <= delta) /\
  (* A stochastic automaton, signed or not, gives such a law. *)
  (forall a, stochastic a -> word_process (nsymbols a) (weight a)) /\
  (* For a probabilistic automaton, one M serves every start. *)
  (forall a start q T delta, probabilistic a -> distribution (states a) start ->
     sub_law (nsymbols a) q -> 0 < delta ->
     Prob (starting_at a start) T (alarm q (best_state_weight a) delta) <= delta) /\
  (* So does, for a signed one, any M(w) that is at least the cone's maximum of xA_wβ. *)
  (forall a K start q M T delta, backward_cone a K -> is_state a K start ->
     sub_law (nsymbols a) q -> 0 < delta ->
     (forall w, word_over (nsymbols a) w -> K (fun i => M w * final a i - backward a w i)) ->
     Prob (starting_at a start) T (alarm q M delta) <= delta) /\
  (* Bets give such a q, and so does a mixture. *)
  (forall k bet,
     (forall past, word_over k past ->
        (forall s, (s < k)%nat -> 0 <= bet past s) /\ sum (seq 0 k) (bet past) <= 1) ->
     sub_law k (product_of_bets bet)) /\
  (forall k X (bettors : list X) share q,
     (forall x, In x bettors -> 0 <= share x /\ sub_law k (q x)) -> sum bettors share <= 1 ->
     sub_law k (fun w => sum bettors (fun x => share x * q x w))) /\
  (* Evidence multiplies over runs. They are independent if f ignores the earlier runs; the bets
     may learn from those. *)
  (forall k lengths f q M T delta, 0 < delta ->
     (forall runs, Forall (word_over k) runs ->
        word_process k (f runs) /\ sub_law k (q runs) /\
        forall w, word_over k w -> f runs w <= M runs w) ->
     word_process k (over_runs lengths f) /\
     chance (words k T) (over_runs lengths f)
            (alarm (over_runs lengths q) (over_runs lengths M) delta) <= delta).

(** * Part III. Certificates (docs/reference/certificate.md) *)

(** A model as a file holds it: α, β and, for each symbol, the rows of A_σ. *)
Record model := {
  model_initial : list Q;
  model_final : list Q;
  model_transitions : list (list (list Q)) }.

Definition denote_vector (v : list Q) : vector := fun i => Q2R (nth i v 0%Q).
Definition denote_matrix (M : list (list Q)) : matrix := fun i => denote_vector (nth i M []).
Definition denote (m : model) : automaton :=
  {| nstates := length (model_initial m);
     nsymbols := length (model_transitions m);
     initial := denote_vector (model_initial m);
     final := denote_vector (model_final m);
     transition := fun s => denote_matrix (nth s (model_transitions m) []) |}.

(** U and V, t and δ. *)
Record query := { query_basis : basis; query_length : positive; query_delta : Q }.

(** The claims that the checker covers. [None] stands for null, which claims nothing. *)
Inductive claim :=
| Gamma (low high : option Q)
| Rate (C theta : option Q)
| SumMu (total : Q)
| Eta (bound : Q)
| EntryRadius (r : Q)
| Radius (r : Q)
| AnyStartRadius (r : Q).

Definition if_given (x : option Q) (P : R -> Prop) : Prop :=
  match x with Some value => P (Q2R value) | None => True end.

Definition claim_holds (m : model) (q : query) (c : claim) : Prop :=
  let a := denote m in let B := query_basis q in
  let t := Pos.to_nat (query_length q) in let delta := Q2R (query_delta q) in
  match c with
  | Gamma low high =>
      if_given low (fun x => forall bound, mu_le a 1 bound -> x <= bound) /\
      if_given high (mu_le a 1)
  | Rate C theta =>
      exists C' theta',
      if_given C (eq C') /\ if_given theta (eq theta') /\ geometric (mu_le a) C' theta'
  | SumMu total => sum_mu_le (mu_le a) (Q2R total)
  | Eta bound => forall T, eta (nsymbols a) (weight a) T <= Q2R bound
  | EntryRadius r => forall uv, In uv (entries B) -> is_entry_radius a B t uv delta (Q2R r)
  | Radius r => is_radius a B t delta (Q2R r)
  | AnyStartRadius r => is_any_start_radius a B t delta (Q2R r)
  end.

(** The checker is sound. [verifies text m q c] says that the checker, run on the
    text, reports the model m and the query q, and lists the claim c as verified. *)
Definition checker_statement {Text} (verifies : Text -> model -> query -> claim -> Prop) : Prop :=
  forall text m q c, verifies text m q c ->
  probabilistic (denote m) /\ valid_basis (denote m) (query_basis q) /\ claim_holds m q c.
