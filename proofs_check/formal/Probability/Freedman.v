(** Freedman's inequality, and the part of its proof that Pinelis's shares.

    With κ = λ²/(2(1 − λb/3)), one step multiplies the mean of e^(λM) by at most 1 + κ·E D². So
    e^(λM − κQ) has mean at most 1, and Markov's inequality at the best λ gives the bound. *)
From Spectral Require Export Probability.Process Probability.Exponential.

Definition kappa b rate := rate * rate / (2 * (1 - rate * b / 3)).

Lemma kappa_nonneg b rate : rate * b < 3 -> 0 <= kappa b rate.
Proof. intros. apply Rmult_le_pos; [apply Rle_0_sqr|]. left. apply Rinv_0_lt_compat. lra. Qed.

Lemma exp_le_kappa b rate d : 0 <= b -> 0 <= rate -> rate * b < 3 -> d <= b ->
  exp (rate * d) <= 1 + rate * d + kappa b rate * (d * d).
Proof.
  intros Hb Hrate Hsmall Hd. eapply Rle_trans.
  - apply (exp_bernstein _ (rate * b)); auto using Rmult_le_compat_l, Rmult_le_pos.
  - right. unfold kappa. field. lra.
Qed.

(** Beyond bern(b, W, x), the rate λ = 2x/r makes the exponent at least x, even if W = 0. *)
Lemma good_rate b W x r : 0 <= b -> 0 <= W -> 0 < x -> bern b W x < r ->
  exists rate, 0 <= rate /\ rate * b < 3 /\ x <= rate * r - kappa b rate * W.
Proof.
  intros Hb HW Hx. unfold bern. set (square := _ + 2 * x * W). intros Hr.
  assert (Hbx : 0 <= b * x) by nra. assert (HxW : 0 <= x * W) by nra.
  assert (Hroot : sqrt square * sqrt square = (b * x / 3) ^ 2 + 2 * x * W)
    by (apply sqrt_sqrt; unfold square; nra).
  pose proof (sqrt_pos square) as Hroot_nonneg. assert (Hr_pos : 0 < r) by lra.
  assert (Hquadratic : 2 * x * W < r * (r - 2 * b * x / 3)) by nra.
  assert (Hlinear : 0 < r - 2 * b * x / 3) by nra.
  exists (2 * x / r). assert (Hrate : 2 * x / r * r = 2 * x) by (field; lra).
  split; [left; apply Rdiv_lt_0_compat; lra|]. split.
  - apply (Rmult_lt_reg_r r); [assumption|]. apply (f_equal (Rmult b)) in Hrate. lra.
  - enough (kappa b (2 * x / r) * W <= x) by lra.
    apply (Rmult_le_reg_r (r * (r - 2 * b * x / 3))); [lra|].
    replace (kappa _ _ * W * _) with (x * (2 * x * W)) by (unfold kappa; field; lra).
    apply Rmult_le_compat_l; lra.
Qed.

(** Finitely many values above c stay away from it. *)
Lemma gap_above {X} (xs : list X) (f : X -> R) c :
  exists r, c < r /\ forall x, In x xs -> c < f x -> r <= f x.
Proof.
  induction xs as [|x xs (r & Hr & Hgap)]; [exists (c + 1); split; [lra|easy]|].
  destruct (Rlt_dec c (f x)) as [Habove|Hbelow].
  - exists (Rmin r (f x)). split; [now apply Rmin_glb_lt|]. intros y [<-|Hy] Hlarge.
    + apply Rmin_r.
    + eapply Rle_trans; [apply Rmin_l|auto].
  - exists r. split; [assumption|]. intros y [<-|Hy]; [easy|auto].
Qed.

Lemma bern_nonneg b W x : 0 <= b -> 0 <= x -> 0 <= bern b W x.
Proof. intros Hb Hx. apply Rplus_le_le_0_compat; [nra|apply sqrt_pos]. Qed.

Lemma bern_lt b W x r :
  0 <= b -> 0 <= W -> 0 <= x -> 0 <= r -> x * (2 * W + 2 * b * r / 3) < r * r -> bern b W x < r.
Proof.
  intros Hb HW Hx Hr Hquadratic. assert (Hbx : 0 <= b * x) by nra. assert (HxW : 0 <= x * W) by nra.
  assert (Hdrift : b * x / 3 <= r) by nra. unfold bern.
  enough (sqrt ((b * x / 3) ^ 2 + 2 * x * W) < r - b * x / 3) by lra.
  rewrite <- (sqrt_square (r - _)) by lra. apply sqrt_lt_1_alt. split; [nra|lra].
Qed.

(** The tail bounds, from a bound on the mean of e^(λM − κQ) at each rate. *)
Section Tails.
Context {X : Type} (outcomes : list X) (p M Q : X -> R) (b factor : R).
Hypotheses (Hp : distribution outcomes p) (Hb : 0 <= b) (Hfactor : 1 <= factor).
Hypothesis HQ : forall o, In o outcomes -> 0 <= Q o.
Hypothesis Hmean : forall rate, 0 <= rate -> rate * b < 3 ->
  mean outcomes p (fun o => exp (rate * M o) * exp (- (kappa b rate * Q o))) <= factor.
Let tail W r := chance outcomes p (fun o => M o >= r /\ Q o <= W).

Lemma tail_beyond_bern W x r : 0 <= W -> 0 < x -> bern b W x < r -> tail W r <= factor * exp (- x).
Proof.
  intros HW Hx Hr. destruct (good_rate b W x r Hb HW Hx Hr) as (rate & Hrate & Hsmall & Hexponent).
  apply (Rmult_le_reg_l (exp x)); [apply exp_pos|].
  replace (exp x * (factor * _)) with factor by (rewrite exp_Ropp; field; apply exp_neq_0).
  eapply Rle_trans; [|now apply (Hmean rate)].
  apply markov; auto using Rmult_le_pos, exp_nonneg. intros o Ho [Hlarge%Rge_le Hquiet].
  rewrite <- exp_plus. apply exp_le. pose proof (Rmult_le_compat_l _ _ _ Hrate Hlarge).
  pose proof (Rmult_le_compat_l _ _ _ (kappa_nonneg b rate Hsmall) Hquiet). lra.
Qed.

(** Otherwise the chance would be factor·e^−y for a smaller exponent y, and any x between the two
    would contradict the last lemma. *)
Lemma tail_at W r : 0 <= W -> 0 <= r ->
  tail W r <= factor * exp (- (r * r / (2 * W + 2 * b * r / 3))).
Proof.
  intros HW Hr. set (scale := 2 * W + 2 * b * r / 3). apply Rnot_lt_le. intros Hlarge.
  assert (Hpos : 0 < tail W r) by (pose proof (exp_pos (- (r * r / scale))); nra).
  set (y := - ln (tail W r / factor)).
  assert (Hy : tail W r = factor * exp (- y)).
  { unfold y. rewrite Ropp_involutive, exp_ln by (apply Rdiv_lt_0_compat; lra). field. lra. }
  assert (Hy_nonneg : 0 <= y).
  { apply Rnot_lt_le. intros Hnegative. assert (tail W r <= 1) by now apply chance_range.
    pose proof (exp_ineq1_le (- y)). nra. }
  rewrite Hy in Hlarge. apply Rmult_lt_reg_l, exp_lt_inv in Hlarge; [|lra].
  assert (0 <= scale) as [Hscale|Hscale] by (unfold scale; nra).
  - set (x := (y + r * r / scale) / 2). assert (Hx : y < x < r * r / scale) by (unfold x; lra).
    assert (Hbound : tail W r <= factor * exp (- x)).
    { apply tail_beyond_bern, bern_lt; try lra. fold scale.
      replace (r * r) with (r * r / scale * scale) by (field; lra). now apply Rmult_lt_compat_r. }
    assert (exp (- x) < exp (- y)) by (apply exp_increasing; lra). nra.
  - unfold Rdiv in Hlarge. rewrite <- Hscale, Rinv_0 in Hlarge. lra.
Qed.

Theorem tails_from_means : bernstein_tail (chance outcomes p) M Q b factor.
Proof.
  intros W. destruct (Rle_dec 0 W) as [HW|HW]; [split|].
  - intros x Hx. destruct (gap_above outcomes M (bern b W x)) as (r & Hr & Hgap).
    eapply Rle_trans; [|now apply (tail_beyond_bern W x r)].
    apply chance_le; [assumption|]. intros o Ho [Hlarge Hquiet]. auto using Rle_ge.
  - intros r. now apply tail_at.
  - assert (forall x, 0 <= factor * exp x) by (intros; apply Rmult_le_pos, exp_nonneg; lra).
    split; intros; rewrite chance_never; auto; intros o Ho%HQ; lra.
Qed.
End Tails.

Section Discounting.
Context {State Move Y : Type} (P : process State Move) (HP : lawful P).
Variables (add : Y -> State -> Move -> Y) (size : Y -> R) (square : State -> Move -> R) (k : R).

(** The running total y, after each step of the path has been added to it. *)
Fixpoint accumulate y z path : Y :=
  match path with [] => y | m :: rest => accumulate (add y z m) (next P z m) rest end.

Hypothesis size_nonneg : forall y, 0 <= size y.
Hypothesis size_growth : forall y z, possible P z ->
  step_mean P z (fun m => size (add y z m)) <= size y * (1 + k * step_mean P z (square z)).

Lemma discounted_mean_le t : forall y z, possible P z ->
  Expect_paths P t z (fun path =>
    size (accumulate y z path) * exp (- (k * predictable P square z path)))
  <= size y.
Proof.
  unfold predictable. induction t as [|t IH]; intros y z Hz.
  - rewrite Expect_paths_zero. simpl. rewrite Rmult_0_r, Ropp_0, exp_0. lra.
  - rewrite Expect_paths_succ. simpl. set (cost := k * step_mean P z (square z)).
    apply Rle_trans with (exp (- cost) * step_mean P z (fun m => size (add y z m))).
    + unfold step_mean at 1 4. rewrite <- mean_scale_l.
      apply mean_le; auto using moves_distribution. intros m Hm.
      eapply Rle_trans; [|apply Rmult_le_compat_l, (IH _ (next P z m))];
        auto using exp_nonneg, next_possible.
      right. unfold Expect_paths. rewrite <- mean_scale_l. apply mean_ext. intros.
      rewrite Rmult_plus_distr_l, Ropp_plus_distr, exp_plus. fold cost. ring.
    + apply (Rmult_le_reg_l (exp cost)); [apply exp_pos|].
      rewrite <- Rmult_assoc, <- exp_plus, Rplus_opp_r, exp_0.
      pose proof (size_growth y z Hz) as Hgrowth. fold cost in Hgrowth.
      pose proof (Rmult_le_compat_l _ _ _ (size_nonneg y) (exp_ineq1_le cost)). lra.
Qed.
End Discounting.

Theorem freedman : freedman_statement.
Proof.
  intros State Move P D b t start HP Hstart Hcentred Hbounded.
  assert (Hb : 0 <= b).
  { rewrite <- (Hcentred start Hstart). apply mean_le_const; auto using moves_distribution. }
  apply tails_from_means; auto using paths_distribution, Rle_refl.
  - intros path. apply predictable_nonneg; auto. intros. apply Rle_0_sqr.
  - intros rate Hrate Hsmall. set (add y z m := y + D z m).
    assert (Htotal : forall path y z, accumulate P add y z path = y + along P D z path).
    { induction path as [|m path IH]; intros; simpl; rewrite ?IH; unfold add; ring. }
    rewrite <- exp_0, <- (Rmult_0_r rate).
    erewrite mean_ext by (intros path _; now rewrite <- (Rplus_0_l (along _ _ _ _)), <- Htotal).
    apply (discounted_mean_le P HP add (fun y => exp (rate * y))); auto using exp_nonneg.
    intros y z Hz. pose proof (moves_distribution P HP z Hz) as Hmoves.
    apply Rle_trans with (step_mean P z (fun m =>
      exp (rate * y) * (1 + rate * D z m + kappa b rate * (D z m * D z m)))).
    + apply mean_le; [assumption|]. intros m Hm. unfold add. rewrite Rmult_plus_distr_l, exp_plus.
      apply Rmult_le_compat_l; auto using exp_nonneg, exp_le_kappa.
    + specialize (Hcentred z Hz). unfold step_mean in *.
      rewrite mean_scale_l, !mean_add, mean_const, 2 mean_scale_l, Hcentred by assumption. lra.
Qed.
