(** The bound E‖X‖^m ≤ x^m, for X = ΣD + g(Z₀) − g(Z_t) − b along the chain from one pair.

    The expansion gives E[exp(λξ·X)·χ(Z_t)] = exp(−λξ·b)·(1 + κ)^t·χ(Z₀). Take the coefficient of
    λ^m and the mean over ξ. On the left E‖X‖^m/m! leads, and the other terms hold lower moments.
    The right is bounded by domination. Inequality (2) then leaves no room for E‖X‖^m > x^m. *)
From Spectral Require Export Moment.Domination.

(** Above a solution x of (2), its left side has grown by one more factor than its right side. *)
Lemma outgrows m lead (boundary : series) x ratio : 0 <= x -> 1 <= ratio -> 0 <= lead ->
  (forall j, (j <= m)%nat -> 0 <= boundary j) ->
  lead + sum (seq 1 m) (fun j => boundary j * exp_line (ratio * x) (m - j)%nat)
  <= ratio ^ (m - 1) * (lead + sum (seq 1 m) (fun j => boundary j * exp_line x (m - j)%nat)).
Proof.
  intros Hx Hratio Hlead Hboundary. rewrite Rmult_plus_distr_l, <- sum_scale_l.
  apply Rplus_le_compat; [pose proof (pow_R1_Rle ratio (m - 1) Hratio); nra|].
  apply sum_le. intros j Hj%in_seq. rewrite exp_line_scale.
  assert (ratio ^ (m - j) <= ratio ^ (m - 1)) by (apply Rle_pow; [assumption|lia]).
  assert (0 <= boundary j * exp_line x (m - j)%nat)
    by (apply Rmult_le_pos; [apply Hboundary; lia|now apply exp_line_nonneg]).
  nra.
Qed.

Section Bound.
Variables (a : automaton) (Ha : probabilistic a) (B : basis).
Variables (p : vector) (G : matrix) (Hexact : solves_poisson a p G).
Variables (d n t : nat) (Hn : (1 <= n)%nat).
Variables (D : word * nat -> nat * nat -> vector) (g : word * nat -> vector).
Variables (size : word * nat -> nat * nat -> R) (gamma : word * nat -> R).
Variables (kappa : series) (psi : word * nat -> series) (boundary : series).
Notation Z := (window_chain a B).
Notation m := (2 * n)%nat.
Notation coordinates := (seq 0 d).
Hypothesis Hbounds : moment_bounds a B p G d n D g size gamma kappa psi boundary.
Hypothesis Hcentred : forall z k, possible Z z -> In k coordinates ->
  step_mean Z z (fun e => D z e k) = 0.
Variables (bias : vector) (Hbias : norm coordinates bias <= 2 * boundary 1%nat).
Variables (start : word * nat) (Hstart : possible Z start).
Let HZ : lawful Z := window_chain_lawful a Ha B.
Let Hpaths := paths_distribution Z HZ t start Hstart.
Let Hm : (1 <= m)%nat.
Proof. lia. Qed.

Definition path_error (path : list (nat * nat)) : vector := fun k =>
  along Z (fun z e => D z e k) start path + g start k - g (path_end Z start path) k - bias k.

Let error path := norm coordinates (path_error path).
Let chi := end_factor a B p G d D g.
Let lead := (series_exp (fun j => INR t * kappa j) ⊗ (exp_line (2 * boundary 1%nat) ⊗ boundary)) m.
Let left_side xi path :=
  (exp_line (dot coordinates xi (path_error path)) ⊗ chi xi (path_end Z start path)) m.
Let right_side xi :=
  series_pow (series_one ⊕ growth a B p G (projected d D xi)) t
  ⊗ (exp_line (dot coordinates xi (fun k => - bias k)) ⊗ chi xi start).

Lemma along_projected xi path : forall z,
  along Z (projected d D xi) z path
    = dot coordinates xi (fun k => along Z (fun z e => D z e k) z path).
Proof.
  induction path as [|e path IH]; intros z; cbn [along]; [|now rewrite IH, dot_add_r].
  symmetry. apply sum_zero. intros. ring.
Qed.

Lemma both_sides xi : Expect_paths Z t start (left_side xi) = right_side xi m.
Proof.
  set (factor := exp_line (dot coordinates xi (fun k => - bias k))
                 ⊗ exp_line (dot coordinates xi (g start))).
  etransitivity; [etransitivity; [|apply (many_steps a Ha B p G Hexact (projected d D xi))
                                     with (factor := factor) (z := start) (j := m)]|].
  - apply mean_ext. intros path _. unfold left_side, chi, end_factor, factor.
    rewrite mul_assoc, along_projected, <- !exp_line_add, <- !dot_add_r. do 2 f_equal.
    apply dot_ext; [reflexivity|]. intros. unfold path_error. ring.
  - intros z Hz. unfold step_mean, projected. rewrite mean_dot. apply sum_zero. intros k Hk.
    apply Rmult_eq_0_compat_l. now apply Hcentred.
  - assumption.
  - apply at_coefficient. unfold right_side, chi, end_factor, factor. ring.
Qed.

Section Averaged.
Variables (theta : R) (E : (vector -> R) -> R) (Hgaussian : nearly_gaussian n d theta E).
Let HE : positive_linear E := gaussian_linear _ _ _ _ Hgaussian.
Let Hchi := end_factor_dominated a Ha B p G Hexact d n Hn theta E Hgaussian D g _ _ _ _ _ Hbounds.

Lemma right_side_size : size_le E m m (fun xi => right_side xi m) lead.
Proof.
  apply (dominated_mul E HE m Hm); [eapply power_dominated; eassumption| |reflexivity].
  apply (dominated_mul E HE m Hm); [|now apply Hchi].
  eapply dominated_linear; try eassumption. now rewrite norm_opp.
Qed.

Lemma left_side_large path : In path (paths Z t start) ->
  exp_line (theta * error path) m
  <= E (fun xi => left_side xi path)
     + sum (seq 1 m) (fun j => boundary j * exp_line (error path) (m - j)%nat).
Proof.
  intros Hend%(path_end_possible Z HZ _ _ _ Hstart).
  set (line xi := exp_line (dot coordinates xi (path_error path))).
  set (rest xi := sum (seq 1 m) (fun j => chi xi (path_end Z start path) j * line xi (m - j)%nat)).
  apply Rle_trans with (E (fun xi => left_side xi path + - rest xi)).
  - rewrite (E_ext _ (fun xi => line xi m)).
    + unfold line, exp_line, Rdiv. rewrite (E_scale_r HE).
      apply Rmult_le_compat_r; [left; apply Rinv_0_lt_compat, fact_pos|apply Hgaussian].
    + intros xi. unfold left_side. rewrite mul_comm. unfold series_mul. cbn [seq sum].
      fold (line xi) (rest xi). unfold chi, end_factor.
      rewrite mul_at_zero, exp_line_at_zero, Nat.sub_0_r.
      change (profile _ _ _ _ _ _ O) with 1. ring.
  - rewrite (E_add HE). apply Rplus_le_compat_l, (size_mean E HE m), size_opp.
    apply (size_convolution E HE m Hm m _ (fun xi => chi xi _) line); [reflexivity|].
    intros j Hj%in_seq. split; [lia|]. split; [apply Hchi; [assumption|lia]|].
    eapply dominated_linear; try eassumption; [apply Rle_refl|lia].
Qed.

Lemma moment_balance mu : 0 <= mu -> Expect_paths Z t start (fun path => error path ^ m) = mu ^ m ->
  exp_line (theta * mu) m <= lead + sum (seq 1 m) (fun j => boundary j * exp_line mu (m - j)%nat).
Proof.
  intros Hmu Hmoment.
  eapply Rle_trans; [eapply Rle_trans; [|exact (mean_le _ _ Hpaths _ _ left_side_large)]|].
  - erewrite mean_ext by (intros; apply exp_line_scale). rewrite mean_scale_l, exp_line_scale.
    unfold exp_line, Rdiv. rewrite mean_scale_r, <- Hmoment. apply Rle_refl.
  - rewrite mean_add, mean_sum. apply Rplus_le_compat.
    + eapply Rle_trans; [|exact (size_mean E HE m _ _ right_side_size)]. right.
      rewrite <- (E_ext _ _ both_sides). unfold Expect_paths, mean. rewrite (E_sum HE).
      apply sum_ext. intros. now rewrite (E_scale HE).
    + apply sum_le. intros j Hj%in_seq. rewrite mean_scale_l.
      apply Rmult_le_compat_l; [apply (Hchi start Hstart); lia|].
      unfold exp_line, Rdiv. rewrite mean_scale_r.
      apply Rmult_le_compat_r; [left; apply Rinv_0_lt_compat, fact_pos|].
      apply (lyapunov _ _ error mu _ m Hpaths);
        [intros; apply norm_nonneg|assumption|lia|now right].
Qed.

Lemma terms_nonneg : 0 <= lead /\ forall j, (j <= m)%nat -> 0 <= boundary j.
Proof. split; [apply right_side_size|apply (Hchi start Hstart)]. Qed.
End Averaged.

Theorem path_moment x : 0 < x -> moment_inequality m t kappa boundary x ->
  Expect_paths Z t start (fun path => norm coordinates (path_error path) ^ m) <= x ^ m.
Proof.
  intros Hx Hinequality. set (moment := Expect_paths _ _ _ _). apply Rnot_lt_le. intros Hlarge.
  set (mu := root m moment). pose proof (pow_lt x m Hx) as Hxm.
  assert (Hmu : mu ^ m = moment) by (apply root_power; [assumption|lra]).
  assert (Habove : x < mu) by (apply (power_lt_inv m); [apply root_nonneg|lra]).
  set (ratio := mu / x). assert (Hscaled : mu = ratio * x) by (unfold ratio; field; lra).
  assert (Hratio : 1 < ratio) by nra.
  (* Choose θ < 1 so near to 1 that θ^m·ratio > 1. *)
  assert (Hinverse : / ratio * ratio = 1) by (field; lra).
  set (theta := root m ((1 + / ratio) / 2)).
  assert (Htheta : theta ^ m = (1 + / ratio) / 2) by (apply root_power; [assumption|nra]).
  destruct (nearly_gaussian_exists n d theta) as [E Hgaussian].
  { split; [apply root_nonneg|]. apply (power_lt_inv m); [lra|]. rewrite pow1. nra. }
  destruct (terms_nonneg theta E Hgaussian) as [Hlead Hboundary].
  pose proof (moment_balance theta E Hgaussian mu (root_nonneg _ _) (eq_sym Hmu)) as Hbalance.
  rewrite Hscaled, !exp_line_scale, Htheta in Hbalance.
  pose proof (outgrows m lead boundary x ratio (Rlt_le _ _ Hx) (Rlt_le _ _ Hratio) Hlead Hboundary).
  assert (Hpower : 0 < ratio ^ (m - 1)) by (apply pow_lt; lra).
  apply (Rmult_le_compat_l _ _ _ (Rlt_le _ _ Hpower)) in Hinequality. fold lead in Hinequality.
  replace (ratio ^ m) with (ratio * ratio ^ (m - 1)) in Hbalance
    by (rewrite tech_pow_Rmult; f_equal; lia).
  pose proof (Rmult_lt_0_compat _ _ Hpower (Rdiv_lt_0_compat _ _ Hxm (fact_pos m))) as Hpositive.
  fold (exp_line x m) in Hpositive. set (side := ratio ^ (m - 1) * exp_line x m) in *.
  assert ((1 + / ratio) / 2 * ratio * side <= side) by (unfold side in *; lra). nra.
Qed.
End Bound.
