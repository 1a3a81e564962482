(** The two tests of κ̄₂ = s/2: by the row sums a_i of SΣSᵀ, and by its trace.

    Write a step as y = f + g′ − g, with f = S(φ − h). Then y² = f(f + 2g′) + g′² − g² − 2gy, and
    under the stationary law only the first term remains. So SΣSᵀ is the symmetric part of a sum
    with one outer product for each window. *)
From Spectral Require Export Checker.MomentSteps Checker.WindowLaw Checker.MomentShape.
Local Open Scope R_scope.

Section Code.
Variables (C : listed_chain) (T : step_tables) (sizes : step_sizes) (d : nat).
Notation pairs := (chain_pairs C (chain_depth C)).
Notation m := (chain_model C).

Definition covariance_rows (law : window_law) : list (list Z) :=
  let factors := map (fun entry =>
    let f := table_counts T (fst entry) in
    (f, zcombination (seq 0 (state_count m)) (chance_at (snd entry))
          (fun q => zvec_add_scaled 2 (table_potentials T (tl (fst entry), q)) f))) law in
  tabulate d (fun k => zcombination factors (fun factor => nth k (fst factor) 0%Z) snd).

Definition longest_step : Q :=
  qlargest 0%Q pairs (fun z => qlargest 0%Q (nth (snd z) (chain_edges C) []) (edge_size sizes z)).
Definition longest_potential : Q := qlargest 0%Q pairs (potential_size sizes).

(** The a_i. The slack covers D − Y, the means of the Y, and the mass that the law lacks. *)
Definition spectrum_up (unit : positive) : qvector :=
  let law := law_after m unit (stationary_low (chain_box C)) (S (chain_depth C)) in
  let rows := covariance_rows law in
  let b := longest_step in let Gamma := longest_potential in let reach := (b + (Gamma + Gamma))%q in
  let slack := (step_error sizes * (b + b) + qint 2 * (Gamma * largest_residual sizes)
                + (1 - law_mass m unit law) * (reach * reach))%q in
  let scale := (table_scale T * (unit * table_scale T))%positive in
  tabulate d (fun i => upper (Qmake (symmetric_row_sum d (zat rows) i) scale / qint 2 + slack)).

Definition trace_up : Q :=
  fst (poisson_up C (fun z => mean_up C z (fun e => qpow (edge_size sizes z e) 2))).
End Code.

Fixpoint qnormal_moment (k : nat) : Q :=
  match k with O => 1 | 1%nat => 0 | S (S j) => qnat (S j) * qnormal_moment j end%q.

(** ν_n ≤ (2n − 1)!!·(2κ̄₂)^n. *)
Definition spectrum_test (d : nat) (weights : qvector) (n : nat) : Q -> bool :=
  let cumulants := tabulate (S n) (fun k =>
    upper (qsum (seq 0 d) (fun l => upper (qpow (qint 2 * qget weights l) k)) / qnat (2 * k))) in
  let nu := (qfactorial n * qget (exp_up n (qget cumulants)) n)%q in
  fun kappa2 => qle nu (qnormal_moment (2 * n) * qpow (qint 2 * kappa2) n).

(** * Soundness *)

Lemma Q2R_qnormal_moment k : Q2R (qnormal_moment k) = normal_moment k.
Proof.
  induction k as [[|[|k]] IH] using lt_wf_ind; [apply RMicromega.Q2R_1|apply RMicromega.Q2R_0|].
  change (Q2R (qnat (S k) * qnormal_moment k)%q = INR (S k) * normal_moment k).
  now rewrite Q2R_qmul, Q2R_qnat, IH by lia.
Qed.

Lemma spectrum_test_sound d weights n kappa2 :
  (forall l, (l < d)%nat -> 0 <= denote_vector weights l) ->
  spectrum_test d weights n kappa2 = true ->
  chi_moment d (denote_vector weights) n <= normal_moment (2 * n) * (2 * Q2R kappa2) ^ n.
Proof.
  intros Hweights Htest%qle_iff.
  rewrite (Q2R_qmul (qnormal_moment _)), Q2R_qnormal_moment, Q2R_qpow, (Q2R_qmul (qint 2)), Q2R_qint
    in Htest.
  eapply Rle_trans; [|exact Htest]. apply covered_mul.
  - apply covered_exactly; [apply pos_INR|apply Q2R_qfactorial].
  - apply exp_up_sound; [now apply sum_zero| |reflexivity]. intros [|k] Hk; [lia|].
    unfold qget at 1. rewrite nth_tabulate by (apply in_range; lia). cbn [chi_cumulant].
    unfold Rdiv. rewrite sum_scale_r, <- (mult_INR 2 (S k) : _ = 2 * _).
    apply covered_upper, covered_div, covered_sum. intros l Hl%in_range%Hweights.
    apply covered_upper, covered_exactly; [apply pow_le; lra|].
    now rewrite Q2R_qpow, Q2R_qmul, Q2R_qint.
Qed.

Lemma dots_le {I} (indices : list I) x u v b c : norm indices u <= b -> norm indices v <= c ->
  Rabs (dot indices x u * dot indices x v) <= b * c * dot indices x x.
Proof.
  intros Hu Hv. rewrite Rabs_mult, <- norm_square.
  replace (b * c * _) with (norm indices x * b * (norm indices x * c)) by ring.
  apply Rmult_le_compat; try apply Rabs_pos;
    (eapply Rle_trans; [apply cauchy_schwarz_abs|apply Rmult_le_compat_l; auto using norm_nonneg]).
Qed.

Section Soundness.
Variables (C : listed_chain) (B : basis) (p : vector) (G : matrix) (HC : lists_chain C B p G).
Variables (T : step_tables) (d : nat) (HL : (1 <= window B)%nat).
Notation m := (chain_model C).
Notation a := (denote m).
Notation Z := (window_chain a B).
Notation norm := (norm (seq 0 d)).
Notation dot := (dot (seq 0 d)).
Notation sizes := (sizes_of C T).
Notation D := (exact_step C B p G T).
Notation pi := (long_run a B p).
Let Ha := listed_probabilistic _ _ _ _ HC.
Let HZ := window_chain_lawful a Ha B.
Let Hexact := enclosed_exact _ _ _ _ (listed_box _ _ _ _ HC).
Let b := Q2R (longest_step C sizes).
Let Gamma := Q2R (longest_potential C sizes).

Lemma longest_step_bound z e : possible Z z -> In e (moves Z z) ->
  norm (rough_step T z e) <= b /\ norm (D z e) <= b.
Proof.
  intros Hz He. pose proof (edge_size_bound C B p G HC T d z e Hz He).
  enough (Q2R (edge_size sizes z e) <= b) by lra.
  eapply Rle_trans; [|apply qlargest_ge, HC, Hz]. apply qlargest_ge.
  rewrite (listed_edges _ _ _ _ HC), edge_table_moves; [assumption|now apply possible_state in Hz].
Qed.

Lemma longest_potential_bound z : possible Z z -> norm (rough_potential T z) <= Gamma.
Proof.
  intros Hz. eapply Rle_trans; [now apply (potential_size_bound C B p G HC)|].
  now apply qlargest_ge, HC.
Qed.

(** f(f + 2g′), in the direction x, for a window and the state after it. *)
Let product x (after : word * nat) : R :=
  dot x (rough_counts T (fst after))
  * dot x (fun k =>
      2 * rough_potential T (tl (fst after), snd after) k + rough_counts T (fst after) k).

Lemma product_bounded x z e : possible Z z -> In e (moves Z z) ->
  product x (full_window z e, snd e) <= (b + (Gamma + Gamma)) * (b + (Gamma + Gamma)) * dot x x.
Proof.
  intros Hz He. destruct (longest_step_bound z e Hz He) as [HY _].
  pose proof (longest_potential_bound z Hz) as Hg.
  pose proof (longest_potential_bound _ (next_possible Z HZ z e Hz He)) as Hg'.
  eapply Rle_trans; [apply Rle_abs|]. cbn [product fst snd].
  apply dots_le;
    (eapply Rle_trans; [|exact (Rplus_le_compat _ _ _ _ HY (Rplus_le_compat _ _ _ _ Hg Hg'))]).
  - eapply Rle_trans; [|apply Rplus_le_compat_l, norm_sub; reflexivity].
    apply norm_add. intros. rewrite (rough_step_value C B). cbn [fst]. ring.
  - eapply Rle_trans; [|apply Rplus_le_compat_l, norm_add; reflexivity].
    apply norm_add. intros. rewrite (rough_step_value C B). cbn [fst snd].
    change (tl (full_window z e), snd e) with (next Z z e). ring.
Qed.

Lemma square_by_product x z : possible Z z ->
  let square z := dot x (rough_potential T z) ^ 2 in
  step_mean Z z (fun e => dot x (D z e) ^ 2) + square z
  <= step_mean Z z (fun e => product x (full_window z e, snd e)) + mean_next Z square z
     + (Q2R (step_error sizes) * (b + b) + 2 * (Gamma * Q2R (largest_residual sizes))) * dot x x.
Proof.
  intros Hz square. pose proof (moves_distribution Z HZ z Hz) as Hmoves.
  pose proof (dots_le _ x _ _ _ _ (longest_potential_bound z Hz)
    (residual_bound C B p G HC T d z Hz))
    as Hcross. rewrite <- Rabs_Ropp in Hcross. apply (Rle_trans _ _ _ (Rle_abs _)) in Hcross.
  assert (Hsteps :
    step_mean Z z (fun e => dot x (D z e) ^ 2 + square z
                            + 2 * dot x (rough_potential T z) * dot x (rough_step T z e))
    <= step_mean Z z (fun e => product x (full_window z e, snd e) + square (next Z z e)
                               + Q2R (step_error sizes) * (b + b) * dot x x)).
  { apply mean_le; [assumption|]. intros e He. destruct (longest_step_bound z e Hz He) as [HY HD].
    assert (Hsum : norm (fun k => D z e k + rough_step T z e k) <= b + b)
      by (eapply Rle_trans; [now apply norm_add|now apply Rplus_le_compat]).
    pose proof (Rle_trans _ _ _ (Rle_abs _)
                  (dots_le _ x _ _ _ _ (step_error_bound C B p G HC T d z e Hz He) Hsum)) as Hnear.
    rewrite dot_sub_r, dot_add_r in Hnear. unfold product, square. rewrite dot_add_r, dot_scale_r.
    rewrite (dot_ext _ x x (rough_step T z e) _ (fun _ _ => eq_refl)
               (fun k _ => rough_step_value C B T z e k)), dot_sub_r, dot_add_r in *.
    cbn [fst snd]. change (tl (full_window z e), snd e) with (next Z z e). lra. }
  unfold mean_next, mean_step, step_mean in *.
  rewrite !mean_add, !(mean_const _ _ Hmoves), mean_scale_l, mean_dot in Hsteps. lra.
Qed.

Lemma law_product unit law x : law_mean m unit law (product x)
  = quadratic (seq 0 d)
    (fixed_matrix (table_scale T * (unit * table_scale T)) (covariance_rows C T d law)) x.
Proof.
  set (later entry l := mean (states a) (law_chance unit (snd entry)) (fun q =>
         2 * rough_potential T (tl (fst entry), q) l + rough_counts T (fst entry) l)).
  transitivity (sum law (fun entry => dot x (rough_counts T (fst entry)) * dot x (later entry))).
  { apply sum_ext. intros entry _. unfold product.
    cbn [fst snd]. now rewrite mean_scale_l, mean_dot. }
  unfold Spec.dot at 1. erewrite sum_ext by (intros; symmetry; apply sum_scale_r). rewrite sum_swap.
  apply sum_ext. intros k Hk. erewrite sum_ext by (intros; apply Rmult_assoc).
  rewrite sum_scale_l. f_equal.
  etransitivity; [apply (mean_dot law)|]. rewrite dot_comm.
  apply dot_ext; [|reflexivity]. intros l _.
  unfold fixed_matrix, covariance_rows.
  rewrite nth_tabulate, fixed_combination, sum_map by assumption.
  apply sum_ext. intros entry _. f_equal. cbn [snd]. rewrite fixed_combination.
  apply sum_ext. intros q _. now rewrite fixed_add_scaled.
Qed.

Theorem spectrum_up_sound unit x :
  pi (fun z => step_mean Z z (fun e => dot x (D z e) ^ 2))
  <= sum (seq 0 d) (fun l => denote_vector (spectrum_up C T sizes d unit) l * x l ^ 2).
Proof.
  pose proof (long_run_le a Ha B p G Hexact _ _ (square_by_product x)) as Hsquare.
  rewrite !(E_add (long_run_linear a Ha B p G Hexact)), (long_run_const a Ha B p G Hexact)
    in Hsquare.
  rewrite (long_run_stationary a Ha B p G Hexact) in Hsquare.
  pose proof (window_mean_le m unit Ha B HL _ p G (listed_box _ _ _ _ HC) _ _ (product_bounded x))
    as Hlaw.
  cbv zeta in Hlaw. rewrite law_product in Hlaw.
  unfold spectrum_up.
  replace (S (chain_depth C)) with (window B) by (rewrite (listed_depth _ _ _ _ HC); lia).
  set (law := law_after _ _ _ _) in *. set (rows := covariance_rows _ _ _ _) in *.
  set (scale := (_ * (unit * _))%positive) in *. set (slack := (_ + (1 - _) * _)%q).
  pose proof (quadratic_le_symmetric_sums d scale (zat rows) x) as Hrows.
  change (fun i j => _ / _) with (fixed_matrix scale rows) in Hrows.
  set (diagonal := sum _ _) in Hrows. apply Rle_trans with (diagonal + Q2R slack * dot x x).
  - unfold slack. repeat rewrite Q2R_qadd || rewrite Q2R_qmul.
    rewrite Q2R_qsub, Q2R_qint, RMicromega.Q2R_1. fold b Gamma. lra.
  - unfold diagonal, Spec.dot. rewrite <- sum_scale_l, <- sum_add. apply sum_le. intros l Hl.
    rewrite denote_tabulate by assumption.
    eapply Rle_trans; [|apply Rmult_le_compat_r; [apply pow2_ge_0|apply upper_ge]].
    rewrite (Q2R_qadd _ slack), Q2R_qdiv, Q2R_make, Q2R_qint. lra.
Qed.

Theorem spectrum_choice unit n kappa2 :
  spectrum_test d (spectrum_up C T sizes d unit) n kappa2 = true ->
  spread_choice a B p d n D (2 * Q2R kappa2).
Proof.
  assert (Hnonneg : forall l, (l < d)%nat -> 0 <= denote_vector (spectrum_up C T sizes d unit) l).
  { intros l Hl%in_range. unfold spectrum_up.
    rewrite denote_tabulate by assumption. apply upper_nonneg. }
  intros Htest.
  eapply by_spectrum; [exact Hnonneg|apply spectrum_up_sound|now apply spectrum_test_sound].
Qed.

Theorem trace_choice n kappa2 : qle (trace_up C sizes) (qint 2 * kappa2) = true ->
  spread_choice a B p d n D (2 * Q2R kappa2).
Proof.
  intros Htest%qle_iff. rewrite Q2R_qmul, Q2R_qint in Htest. apply by_trace.
  apply Rle_trans with (pi (fun z => step_mean Z z (fun e => Q2R (edge_size sizes z e) ^ 2))).
  - apply (long_run_le a Ha B p G Hexact). intros z Hz. apply mean_le; [now apply HZ|]. intros e He.
    apply pow_incr. split; [apply norm_nonneg|now apply edge_size_bound].
  - eapply Rle_trans; [|exact Htest]. apply (poisson_up_sound C B p G HC). intros z Hz.
    apply (mean_up_sound C B p G HC); [assumption|]. intros.
    apply covered_exactly; [apply pow2_ge_0|apply Q2R_qpow].
Qed.
End Soundness.
