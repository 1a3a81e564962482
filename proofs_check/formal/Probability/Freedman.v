(** Freedman's inequality, and the part of its proof that Pinelis's shares.

    With κ = λ²/(2(1 − λb/3)), one step multiplies the mean of e^(λM) by at most 1 + κ·E D². So
    e^(λM − κQ) has mean at most 1, and Markov's inequality at the best λ gives the bound. *)
From Spectral Require Export Probability.Process Probability.Exponential.

Definition kappa b rate := rate * rate / (2 * (1 - rate * b / 3)).

Lemma kappa_nonneg b rate : rate * b < 3 -> 0 <= kappa b rate.
Proof. intros. apply Rmult_le_pos; [apply Rle_0_sqr|]. left. apply Rinv_0_lt_compat. lra. Qed.

Lemma exp_le_kappa b rate d : 0 <= rate -> rate * b < 3 -> Rabs d <= b ->
  exp (rate * d) <= 1 + rate * d + kappa b rate * (d * d).
Proof.
  intros Hrate Hsmall Hd. eapply Rle_trans; [apply (exp_bernstein _ (rate * b)); auto|].
  - rewrite Rabs_mult, (Rabs_pos_eq rate) by assumption. now apply Rmult_le_compat_l.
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

(** The tail bound, from a bound on the mean of e^(λM − κQ) at each rate. *)
Lemma bernstein_tail {X} (outcomes : list X) p (M Q : X -> R) b W x factor :
  distribution outcomes p -> 0 <= b -> 0 < x -> 0 <= factor ->
  (forall o, In o outcomes -> 0 <= Q o) ->
  (forall rate, 0 <= rate -> rate * b < 3 ->
     mean outcomes p (fun o => exp (rate * M o) * exp (- (kappa b rate * Q o))) <= factor) ->
  chance outcomes p (fun o => M o > bern b W x /\ Q o <= W) <= factor * exp (- x).
Proof.
  intros Hp Hb Hx Hfactor HQ Hmean. destruct (Rle_dec 0 W) as [HW|HW].
  - destruct (gap_above outcomes M (bern b W x)) as (r & Hr & Hgap).
    destruct (good_rate b W x r Hb HW Hx Hr) as (rate & Hrate & Hsmall & Hexponent).
    apply (Rmult_le_reg_l (exp x)); [apply exp_pos|].
    replace (exp x * (factor * _)) with factor by (rewrite exp_Ropp; field; apply exp_neq_0).
    eapply Rle_trans; [|now apply (Hmean rate)].
    apply markov; auto using Rmult_le_pos, exp_nonneg. intros o Ho [Hlarge Hquiet].
    rewrite <- exp_plus. apply exp_le.
    pose proof (Rmult_le_compat_l _ _ _ Hrate (Hgap o Ho Hlarge)).
    pose proof (Rmult_le_compat_l _ _ _ (kappa_nonneg b rate Hsmall) Hquiet). lra.
  - rewrite chance_never; auto using Rmult_le_pos, exp_nonneg. intros o Ho%HQ. lra.
Qed.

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
  Expect_paths P t z (fun path => size (accumulate y z path) * exp (- (k * predictable P square z path)))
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
  intros State Move P D b W x t start HP Hstart Hx Hcentred Hbounded.
  rewrite <- (Rmult_1_l (exp _)). apply bernstein_tail; auto using paths_distribution, Rle_0_1.
  - apply (step_bound_nonneg P HP (fun m => Rabs (D start m)) b start); auto using Rabs_pos.
  - intros path. apply predictable_nonneg; auto. intros. apply Rle_0_sqr.
  - intros rate Hrate Hsmall. set (add y z m := y + D z m).
    assert (Htotal : forall path y z, accumulate P add y z path = y + along P D z path).
    { induction path as [|m path IH]; intros; simpl; rewrite ?IH; unfold add; ring. }
    rewrite <- exp_0, <- (Rmult_0_r rate).
    erewrite mean_ext by (intros path _; now rewrite <- (Rplus_0_l (along _ _ _ _)), <- Htotal).
    apply (discounted_mean_le P HP add (fun y => exp (rate * y))); auto using exp_nonneg.
    intros y z Hz. pose proof (moves_distribution P HP z Hz) as Hmoves.
    apply Rle_trans with
      (step_mean P z (fun m => exp (rate * y) * (1 + rate * D z m + kappa b rate * (D z m * D z m)))).
    + apply mean_le; [assumption|]. intros m Hm. unfold add. rewrite Rmult_plus_distr_l, exp_plus.
      apply Rmult_le_compat_l; auto using exp_nonneg, exp_le_kappa.
    + specialize (Hcentred z Hz). unfold step_mean in *.
      rewrite mean_scale_l, !mean_add, mean_const, 2 mean_scale_l, Hcentred by assumption. lra.
Qed.
