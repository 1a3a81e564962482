(** The specification of the variance radius, the rank and the e-process. It holds no proof. *)
From Coq Require Import Reals List.
From Spectral Require Import Spec SpecMixing.
Import ListNotations.
Local Open Scope R_scope.

(** * Poisson's equation and the variance radius (docs/theory.md) *)

(** ‖y‖_β on the orthant. *)
Definition sup_norm a (y : vector) : R := maximum (states a) (fun i => Rabs (y i)).

(** The block whose entry (u, v) is f(uv). *)
Definition hankel (f : word -> R) (uv : word * word) : R := f (entry_word uv).

(** The entries with uv ≠ ε. Summing over entries gives each word w its weight c_w. *)
Definition proper_entries (B : basis) : list (word * word) :=
  filter (fun uv => 0 <? length (entry_word uv))%nat (entries B).

Section PoissonWitness.
Variables (a : automaton) (p : vector) (G : matrix).

(** R = I − βp + (A − I)G. *)
Definition residual_matrix : matrix := fun i j =>
  indicator (i = j) - final a i * p j + (sum (states a) (fun k => kernel a i k * G k j) - G i j).

(** h_w, g_w and r_w. *)
Definition centre (w : word) : R := dot (states a) p (backward a w).
Definition word_potential (w : word) : vector := mat_vec a G (backward a w).
Definition word_residual (w : word) : vector := mat_vec a residual_matrix (backward a w).

(** b(∞), b(t) and the bound on m. *)
Definition lasting_bias B : R := norm (entries B) (hankel (fun w => sup_norm a (word_residual w))).
Definition bias_bound B (t : nat) : R :=
  lasting_bias B + 2 * norm (entries B) (hankel (fun w => sup_norm a (word_potential w))) / INR t.
Definition mass_bound B (t : nat) : R :=
  sum (entries B) (hankel (fun w =>
    centre w + sup_norm a (word_residual w) + 2 * sup_norm a (word_potential w) / INR t)).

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
  2 * sum (proper_entries B)
          (hankel (fun w => (1 + Rabs (centre w)) * sup_norm a (word_residual w))).
Definition variance_rate B : R :=
  Rmax 0 (dot (states a) p (covariance B) + sup_norm a (mat_vec a residual_matrix (covariance B))).
Definition variance_offset B : R := 2 * sup_norm a (mat_vec a G (covariance B)).
Definition variance_boundary B : R :=
  INR (window B) * (sqrt (INR (length_pairs B)) + norm (proper_entries B) (hankel centre))
  + norm (proper_entries B) (hankel (fun w => sup_norm a (word_potential w))).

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

(** [project.poisson]: equation (2), the bias and the mass. None of the three bounds depends on α,
    so each holds from every start. *)
Definition poisson_statement : Prop :=
  forall a p G t, probabilistic a ->
  (forall y,
     Rabs (sum (seq 0 t) (fun s => dot (states a) (initial a) (power_vec a s y))
           - INR t * dot (states a) p y)
     <= 2 * sup_norm a (mat_vec a G y) + INR t * sup_norm a (mat_vec a (residual_matrix a p G) y))
  /\ forall B, valid_basis a B -> (1 <= t)%nat ->
     norm (entries B) (fun uv => Hbar a B t uv - hankel (centre a p) uv) <= bias_bound a p G B t
     /\ mass a B t <= mass_bound a p G B t.

(** [project.variance]. The radius falls as t grows. *)
Definition variance_statement : Prop :=
  forall a p G B t delta, probabilistic a -> valid_basis a B -> (1 <= t)%nat -> 0 < delta ->
  square_error a p B t
    <= variance_growth a p G B t + 2 * variance_boundary a p G B * sqrt (square_error a p B t)
  /\ is_radius a B t delta (variance_radius a p G B t delta)
  /\ is_any_start_radius a B t delta (variance_radius a p G B t delta + bias_bound a p G B t)
  /\ forall later, (t <= later)%nat ->
     variance_radius a p G B later delta <= variance_radius a p G B t delta.

(** * Singular values and the rank (docs/theory.md) *)

Section Matrices.
Context {I J : Type} (rows : list I) (columns : list J).

Definition times (M : I * J -> R) (y : J -> R) : I -> R :=
  fun i => sum columns (fun j => M (i, j) * y j).

(** Σ_{k<n} c_k·Y_k, and that not every c_k is 0. *)
Definition combination (n : nat) (c : vector) (Y : nat -> J -> R) : J -> R :=
  fun j => sum (seq 0 n) (fun k => c k * Y k j).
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

(** f̄_t(w), the mean over s < t of the probability that w starts after s symbols. *)
Definition average_weight a (t : nat) (w : word) : R :=
  sum (seq 0 t) (fun s => dot (states a) (initial a) (power_vec a s (backward a w))) / INR t.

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

(** [project.rank.lower]: σ_n(H) ≥ σ_n(XHYᵀ)/(‖X‖‖Y‖); σ_n of an n × n matrix is at least its least
    absolute diagonal entry less the norm of the rest; ‖X‖² is at most the largest absolute row sum
    of XXᵀ. *)
Definition rank_lower_statement : Prop :=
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

(** [project.rank]. U′ is any set of prefixes, H is H̄_t on U′ × V, and n bounds the rank. *)
Definition rank_statement : Prop :=
  forall a B U' n p G, probabilistic a -> valid_basis a B -> NoDup U' -> incl U' (prefixes B) ->
  (1 <= n)%nat -> rank_le (nsymbols a) (weight a) n ->
  let sigma_n M := singular_value U' (suffixes B) M n in
  (* If σ_n(H) > 0 the rank is n. Within r of H̄_t, Ĥ has at most n singular values above r, and
     exactly n if r < σ_n(H)/2. *)
  (forall t sigma, sigma_n (Hbar a B t) sigma ->
     (0 < sigma -> has_rank (nsymbols a) (weight a) n) /\
     forall r trajectory, ~ error_exceeds a B t r trajectory ->
       (forall next, singular_value U' (suffixes B) (Hhat t trajectory) (S n) next -> next <= r) /\
       (2 * r < sigma -> count_above U' (suffixes B) (Hhat t trajectory) r n)) /\
  forall sigma_h, sigma_n (hankel (centre a p)) sigma_h ->
  (* σ_n(H) is within b(t) of σ_n(h), and the rank is n if σ_n(h) > b(∞). *)
  (forall t sigma, (1 <= t)%nat -> sigma_n (Hbar a B t) sigma ->
     Rabs (sigma - sigma_h) <= bias_bound a p G B t) /\
  (lasting_bias a p G B < sigma_h -> has_rank (nsymbols a) (weight a) n) /\
  (* If h has a rank below n, then σ_n(h) = 0. *)
  (rank_le (nsymbols a) (centre a p) (n - 1) -> sigma_h = 0) /\
  (* Once 2r + b < σ_n(h), the rank is recovered at that length and at each later one. *)
  (forall first r, (1 <= first)%nat -> 2 * r + bias_bound a p G B first < sigma_h ->
   forall t delta r_t, (first <= t)%nat -> r_t <= r -> is_radius a B t delta r_t ->
     Prob a (horizon B t)
       (fun trajectory => ~ count_above U' (suffixes B) (Hhat t trajectory) r_t n) <= delta).

(** * The audits' e-process *)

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

(** [project.eprocess]. *)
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
