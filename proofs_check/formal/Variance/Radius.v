(** The variance radius ([project.variance]).

    Summing the bound for one word over the block gives V ≤ ϱt² + at + e + 2B√V: equation (2) bounds
    the sum of the y_w, and Cauchy–Schwarz the boundary terms. Solving for √V and applying Markov's
    inequality gives a radius about h, and, as a variance is the least mean square, about H̄_t. *)
From Spectral Require Export Variance.OneWord Mixing.Windows.

Lemma sum_filter_le {X} (xs : list X) keep f :
  (forall x, 0 <= f x) -> sum (filter keep xs) f <= sum xs f.
Proof.
  intros Hpos. induction xs as [|x xs IH]; simpl; [lra|].
  specialize (Hpos x). destruct (keep x); simpl; lra.
Qed.

Lemma norm_filter_le {I} (indices : list I) keep x : norm (filter keep indices) x <= norm indices x.
Proof. apply sqrt_le_1_alt, sum_filter_le. intros. apply Rle_0_sqr. Qed.

Lemma norm_abs {I} (indices : list I) x : norm indices (fun i => Rabs (x i)) = norm indices x.
Proof. unfold norm. f_equal. apply sum_ext. intros. symmetry. apply Rsqr_abs. Qed.

Lemma in_proper_entries B uv :
  In uv (proper_entries B) <-> In uv (entries B) /\ (1 <= length (entry_word uv))%nat.
Proof. unfold proper_entries. now rewrite filter_In, Nat.ltb_lt. Qed.

Lemma variance_offset_nonneg a size p G B :
  (forall y, 0 <= size y) -> 0 <= variance_offset a size p G B.
Proof. intros Hsize. apply Rmult_le_pos, Hsize. lra. Qed.

Lemma variance_boundary_nonneg a size p G B : 0 <= variance_boundary a size p G B.
Proof.
  unfold variance_boundary.
  auto 6 using Rplus_le_le_0_compat, Rmult_le_pos, pos_INR, sqrt_pos, norm_nonneg.
Qed.

Lemma variance_radius_nonneg a size p G B t delta :
  (1 <= t)%nat -> 0 < delta -> 0 <= variance_radius a size p G B t delta.
Proof.
  intros Ht Hdelta. apply Rle_mult_inv_pos.
  - auto using Rplus_le_le_0_compat, variance_boundary_nonneg, sqrt_pos.
  - auto using Rmult_lt_0_compat, lt_0_INR, sqrt_lt_R0.
Qed.

Lemma self_bound V b c : 0 <= V -> V <= c + 2 * b * sqrt V -> sqrt V <= b + sqrt (b ^ 2 + c).
Proof.
  intros HV%sqrt_sqrt Hbound. enough (sqrt V - b <= sqrt (b ^ 2 + c)) by lra.
  eapply Rle_trans; [apply Rle_abs|]. rewrite <- sqrt_Rsqr_abs.
  apply sqrt_le_1_alt. unfold Rsqr. lra.
Qed.

Section Radius.
Variables (a : automaton) (K : vector -> Prop) (size : vector -> R).
Variables (p : vector) (G : matrix) (B : basis) (t : nat).
Hypotheses (HK : backward_cone a K) (Hsize : bounds_norm a K size).
Hypotheses (HB : valid_basis a B) (Ht : (1 <= t)%nat).
Let Hstochastic := cone_stochastic a K HK.
Let Hlaw := weight_distribution a Hstochastic.
Let Hlength : 0 < INR t := lt_0_INR t Ht.
Notation Q := (states a).
Notation block := (proper_entries B).
Notation L := (window B).
Notation V := (square_error a p B t).

(** The blocks T and F, and a horizon that holds every window they read. *)
Let T trajectory := hankel (fun w => total_excess a p w t trajectory).
Let F trajectory := hankel (fun w => total_excess a p w (length w) (skipn t trajectory)).
Notation E := (Expect a (t + 2 * L)).

Lemma scaled_error trajectory uv :
  INR t * (Hhat t trajectory uv - hankel (centre a p) uv) = T trajectory uv.
Proof.
  unfold T, hankel, total_excess, excess, Hhat, frequency.
  rewrite sum_sub, sum_const, seq_length. field. lra.
Qed.

Lemma square_error_longer : V = E (fun trajectory => dot block (T trajectory) (T trajectory)).
Proof.
  pose proof (window_positive a B HB).
  replace (t + 2 * L)%nat with (horizon B t + (L + 1))%nat by (unfold horizon; lia).
  symmetry. apply (Expect_prefix a Hstochastic). intros u v [Hu _]%in_words _.
  apply sum_ext. intros uv [Hfits%entry_word_length _]%in_proper_entries. rewrite scaled_error.
  unfold T, hankel. rewrite total_excess_app by (unfold horizon in Hu; lia). ring.
Qed.

Lemma square_error_nonneg : 0 <= V.
Proof.
  rewrite square_error_longer. apply (mean_ge_const _ _ (Hlaw _)). intros. apply dot_self_nonneg.
Qed.

Lemma norm_window trajectory :
  norm block (hankel (fun w => begins w trajectory)) <= sqrt (INR (length_pairs B)).
Proof.
  apply sqrt_le_1_alt. eapply Rle_trans; [|apply (window_hits a B trajectory HB)].
  apply Rle_trans with (sum block (hankel (fun w => begins w trajectory))).
  - apply sum_le. intros uv _. pose proof (begins_range (entry_word uv) trajectory).
    unfold hankel. nra.
  - apply sum_filter_le. intros. apply begins_range.
Qed.

(** F sums at most L windows, each a part of a block of norm at most √N + ‖h‖_F. *)
Lemma norm_overhang trajectory :
  norm block (F trajectory)
  <= INR L * (sqrt (INR (length_pairs B)) + norm block (hankel (centre a p))).
Proof.
  set (X j := hankel (fun w => excess a p w j (skipn t trajectory))).
  eapply Rle_trans.
  { apply norm_le_entrywise with (y := fun uv => sum (seq 0 L) (fun j => Rabs (X j uv))).
    intros uv [Hfits%entry_word_length _]%in_proper_entries. eapply Rle_trans; [apply sum_abs|].
    apply sum_incl_le; auto using seq_NoDup, Rabs_pos. intros j. rewrite !in_range. lia. }
  eapply Rle_trans; [apply (norm_sum block (seq 0 L) (fun j uv => Rabs (X j uv)))|].
  rewrite <- (seq_length L 0) at 2. apply sum_le_const. intros j _.
  eapply Rle_trans; [|apply Rplus_le_compat_r, (norm_window (skipn j (skipn t trajectory)))].
  rewrite norm_abs. now apply norm_sub.
Qed.

Lemma boundary_terms :
  E (fun trajectory => sum block (fun uv =>
       size (word_potential a G (entry_word uv)) * Rabs (T trajectory uv)
       - T trajectory uv * F trajectory uv))
  <= variance_boundary a size p G B * sqrt V.
Proof.
  apply Rle_trans
    with (E (fun trajectory => variance_boundary a size p G B * norm block (T trajectory))).
  - apply (mean_le _ _ (Hlaw _)). intros trajectory _. rewrite sum_sub.
    pose proof (cauchy_schwarz block (hankel (fun w => size (word_potential a G w)))
                  (fun uv => Rabs (T trajectory uv))) as Hpotential.
    pose proof (cauchy_schwarz_abs block (T trajectory) (F trajectory)) as Hcross%Rabs_le_between.
    pose proof (Rmult_le_compat_l _ _ _ (norm_nonneg block (T trajectory))
                  (norm_overhang trajectory)).
    rewrite norm_abs in Hpotential. unfold variance_boundary, dot, hankel in *. lra.
  - unfold Expect. rewrite mean_scale_l. apply Rmult_le_compat_l; [apply variance_boundary_nonneg|].
    eapply Rle_trans; [apply Rle_abs|]. rewrite <- sqrt_Rsqr_abs. apply sqrt_le_1_alt.
    eapply Rle_trans; [apply (square_mean_le _ _ (Hlaw _))|].
    rewrite square_error_longer. right. apply mean_ext. intros. apply norm_square.
Qed.

Lemma covariance_terms :
  sum block (fun uv => sum (seq 0 t) (fun s =>
    dot Q (initial a) (power_vec a s (word_covariance a p G (entry_word uv)))))
  <= variance_rate a size p G B * INR t + variance_offset a size p G B.
Proof.
  rewrite sum_swap, (sum_ext _ _ (fun s => dot Q (initial a) (power_vec a s (covariance a p G B)))).
  2: { intros s _. rewrite dot_power_vec. etransitivity; [|symmetry; apply sum_weighted_swap].
       apply sum_ext. intros. apply dot_power_vec. }
  pose proof (poisson_average a p G K size HK Hsize _ (covariance a p G B) t
                (initial_is_state a K HK)) as Haverage%Rabs_le_between.
  pose proof (Rmult_le_compat_r (INR t) _ (variance_rate a size p G B) (pos_INR t) (Rmax_r _ _)).
  unfold variance_offset. lra.
Qed.

Theorem square_error_le :
  V <= variance_growth a size p G B t + 2 * variance_boundary a size p G B * sqrt V.
Proof.
  pose proof boundary_terms as Hboundary. pose proof covariance_terms as Hcovariance.
  rewrite square_error_longer at 1. unfold dot at 1. unfold Expect in *. rewrite mean_sum in *.
  eapply Rle_trans.
  { apply sum_le. intros uv [Huv Hproper]%in_proper_entries.
    apply (word_square_le a K size p G (entry_word uv)); eauto using entry_word_over.
    apply entry_word_length in Huv. lia. }
  rewrite !sum_add, !sum_scale_l.
  unfold variance_growth, variance_floor, Expect, T, F, hankel in *. lra.
Qed.

Variable delta : R.
Hypothesis Hdelta : 0 < delta.
Notation radius := (variance_radius a size p G B t delta).

(** The empty word has no error, whatever the start. *)
Lemma norm_error_proper a' trajectory : stochastic a' ->
  norm (entries B) (fun uv => Hhat t trajectory uv - Hbar a' B t uv)
  = norm block (fun uv => Hhat t trajectory uv - Hbar a' B t uv).
Proof.
  intros Ha'. unfold norm. f_equal. symmetry. apply sum_filter. intros uv _ Hempty.
  unfold Hbar, Hhat, frequency. destruct (entry_word uv); [|easy].
  assert (Hones : forall x, sum (seq 0 t) (fun s => begins [] (skipn s x)) / INR t = 1).
  { intros. rewrite (sum_ext _ _ _ (fun s _ => begins_nil _)), sum_const, seq_length. field. lra. }
  unfold Expect. rewrite (mean_ext _ _ _ _ (fun x _ => Hones x)), Hones, mean_const; [ring|].
  now apply weight_distribution.
Qed.

Notation distance c trajectory := (fun uv => Hhat t trajectory uv - c uv).

Lemma mean_square_le :
  Expect a (horizon B t) (fun trajectory =>
    dot block (distance (hankel (centre a p)) trajectory)
              (distance (hankel (centre a p)) trajectory))
  <= radius * radius * delta.
Proof.
  apply (Rmult_le_reg_l (INR t * INR t)); [nra|]. apply Rle_trans with V.
  - unfold Expect. rewrite <- mean_scale_l. right. apply mean_ext. intros.
    unfold dot. rewrite <- sum_scale_l. apply sum_ext. intros. ring.
  - pose proof (self_bound _ _ _ square_error_nonneg square_error_le) as Hroot.
    rewrite <- (sqrt_sqrt V square_error_nonneg).
    eapply Rle_trans; [apply Rmult_le_compat; apply Hroot || apply sqrt_pos|].
    rewrite <- (sqrt_sqrt delta) at 3 by lra. pose proof (sqrt_lt_R0 delta Hdelta).
    right. unfold variance_radius. field. lra.
Qed.

(** Markov's inequality for the square of the distance from any block c. *)
Lemma distance_chance (c : word * word -> R) (event : word -> Prop) :
  Expect a (horizon B t) (fun x => dot block (distance c x) (distance c x))
    <= radius * radius * delta ->
  (forall x, event x -> radius < norm block (distance c x)) -> Prob a (horizon B t) event <= delta.
Proof.
  intros Hmean Hfar. pose proof (variance_radius_nonneg a size p G B t delta Ht Hdelta) as Hradius.
  refine (markov_strict _ _ (Hlaw _) _ _ _ _ _ _ _ _ Hmean).
  - intros. apply dot_self_nonneg.
  - intros x _ Hx%Hfar. rewrite <- norm_square. now apply Rmult_le_0_lt_compat.
  - now apply Rmult_le_pos.
  - lra.
Qed.

Theorem variance_is_radius : is_radius a B t delta radius.
Proof.
  apply (distance_chance (Hbar a B t)).
  - eapply Rle_trans; [|apply mean_square_le].
    apply (vector_variance_le block _ _ (Hhat t) _ (Hlaw _)).
  - intros x Hexceeds%error_exceeds_frobenius. now rewrite <- norm_error_proper.
Qed.
End Radius.

(** None of the constants depends on α, so the radius about h holds from every start. *)
Theorem variance_any_start a K size p G B t delta start :
  backward_cone a K -> bounds_norm a K size -> valid_basis a B -> (1 <= t)%nat -> 0 < delta ->
  is_state a K start ->
  Prob (starting_at a start) (horizon B t)
       (error_exceeds a B t (variance_radius a size p G B t delta + bias_bound a size p G B t))
  <= delta.
Proof.
  intros HK Hsize HB Ht Hdelta Hstart%(cone_starting_at a K HK).
  apply (distance_chance _ K size p G B t Hstart Ht delta Hdelta (hankel (centre a p))).
  - apply (mean_square_le _ K size p G B t Hstart); auto using valid_basis_starting_at.
  - intros x Hexceeds%error_exceeds_frobenius.
    rewrite norm_error_proper in Hexceeds by eauto using cone_stochastic.
    change (variance_radius (starting_at a start)) with (variance_radius a).
    apply (Rplus_lt_reg_r (bias_bound a size p G B t)), (Rlt_le_trans _ _ _ Hexceeds).
    eapply Rle_trans; [|apply Rplus_le_compat_l, (bias_le a p G K); assumption].
    eapply Rle_trans; [|apply Rplus_le_compat_l, norm_filter_le].
    apply norm_sub. intros. ring.
Qed.

(** * The radius falls as t grows *)

Lemma variance_radius_decreasing a size p G B t t' delta :
  (forall y, 0 <= size y) -> (1 <= t <= t')%nat -> 0 < delta ->
  variance_radius a size p G B t' delta <= variance_radius a size p G B t delta.
Proof.
  intros Hsize Ht Hdelta%sqrt_lt_R0. set (b := variance_boundary a size p G B).
  assert (Hform : forall n, (1 <= n)%nat -> variance_radius a size p G B n delta
    = (b / INR n + sqrt (variance_floor a size p G B + variance_rate a size p G B / INR n
                         + (b ^ 2 + variance_offset a size p G B) / INR (n * n))) / sqrt delta).
  { intros n Hn%lt_0_INR. unfold variance_radius, variance_growth. fold b. rewrite mult_INR.
    set (inner := variance_floor a size p G B + _ + _).
    replace (b ^ 2 + _) with (INR n * INR n * inner) by (unfold inner; field; lra).
    rewrite sqrt_mult_alt, sqrt_square by nra. field. lra. }
  rewrite !Hform by lia. apply Rmult_le_compat_r; [auto with real|].
  apply Rplus_le_compat; [|apply sqrt_le_1_alt, Rplus_le_compat; [apply Rplus_le_compat_l|]];
    apply div_length_decreasing; try nia.
  - apply variance_boundary_nonneg.
  - apply Rmax_l.
  - auto using Rplus_le_le_0_compat, pow2_ge_0, variance_offset_nonneg.
Qed.

Theorem variance : variance_statement.
Proof.
  intros a K size p G B t delta HK Hsize HB Ht Hdelta V r.
  split; [now apply (square_error_le a K)|]. split; [now apply (variance_is_radius a K)|].
  split; [intros; now apply (variance_any_start a K)|].
  intros. apply variance_radius_decreasing; eauto using size_nonneg.
Qed.
