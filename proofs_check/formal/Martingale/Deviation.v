(** A sum of vectors along a process, once each step is split as φ = D + ρ(z) + g(z) − g(z′).

    The g telescope, so Σφ is within tϱ + 2Γ of the martingale ΣD. Pinelis's inequality bounds that
    martingale, given a bound on its total variance Q. Either Q ≤ t·max v, or Q is itself a real
    martingale plus a drift, and Freedman's inequality bounds it. *)
From Spectral Require Export Probability.Pinelis.

Lemma exp_level c delta : 1 <= c -> 0 < delta < 1 ->
  0 < ln (c / delta) /\ c * exp (- ln (c / delta)) = delta.
Proof.
  intros Hc Hdelta. assert (Habove : 1 < c / delta).
  { apply (Rmult_lt_reg_r delta); [lra|]. field_simplify; lra. }
  split.
  - rewrite <- ln_1. apply ln_increasing; lra.
  - rewrite exp_Ropp, exp_ln by lra. field. lra.
Qed.

Lemma tail_at_level {X} prob (M Q : X -> R) b factor W delta :
  bernstein_tail prob M Q b factor -> 1 <= factor -> 0 < delta < 1 ->
  prob (fun o => M o > bern b W (ln (factor / delta)) /\ Q o <= W) <= delta.
Proof.
  intros Htail Hfactor Hdelta. destruct (exp_level factor delta Hfactor Hdelta) as [Hx Hlevel].
  eapply Rle_trans; [now apply Htail|now right].
Qed.

Section Deviation.
Context {State Move I : Type} (P : process State Move) (HP : lawful P) (indices : list I).

Definition total (f : State -> Move -> I -> R) z path i : R := along P (fun z m => f z m i) z path.

(** * The total variance, from its average *)

Section Average.
Variables (v psi : State -> R) (vbar s omega : R).
Hypothesis Haverage : average_bounds P v psi vbar s omega.
Let noise z m := psi (next P z m) - mean_next P psi z.

Lemma variances_telescope : forall t z path, possible P z -> In path (paths P t z) ->
  along P (fun z _ => v z) z path
  <= INR t * vbar + psi z - psi (path_end P z path) + along P noise z path.
Proof.
  apply (paths_induction P HP); [simpl; intros; lra|]. intros t z m path Hz _ IH.
  rewrite S_INR. simpl. unfold noise at 1.
  pose proof (drift_bounded _ _ _ _ _ _ Haverage z Hz). lra.
Qed.

Lemma total_variance_tail t start delta : possible P start -> 0 < delta < 1 ->
  Prob_paths P t start (fun path =>
    along P (fun z _ => v z) start path
    > INR t * vbar + s + bern s (INR t * omega) (ln (1 / delta)))
  <= delta.
Proof.
  intros Hstart Hdelta. destruct Haverage as [_ Hspan Hnoise].
  assert (Hcentred : forall z, possible P z -> step_mean P z (noise z) = 0).
  { intros z Hz. unfold step_mean, noise. rewrite mean_sub, mean_const by now apply HP.
    now apply Rminus_diag_eq. }
  assert (Hbounded : forall z m, possible P z -> In m (moves P z) -> noise z m <= s).
  { intros z m Hz Hm. enough (psi (next P z m) - s <= mean_next P psi z) by (unfold noise; lra).
    apply mean_ge_const; [now apply HP|]. intros m' Hm'.
    enough (psi (next P z m) - psi (next P z m') <= s) by lra. auto using next_possible. }
  pose proof (freedman _ _ P noise s t start HP Hstart Hcentred Hbounded) as Hfreedman.
  eapply Rle_trans; [|apply (tail_at_level _ _ _ _ _ (INR t * omega) delta Hfreedman); lra].
  apply chance_le; [now apply paths_distribution|]. intros path Hpath Hlarge. split.
  - pose proof (variances_telescope t start path Hstart Hpath).
    pose proof (Hspan _ _ Hstart (path_end_possible P HP t start path Hstart Hpath)). lra.
  - apply along_le_const; auto. intros z _ Hz _. eapply Rle_trans; [|now apply (Hnoise z)].
    right. apply mean_ext. intros. unfold noise. ring.
Qed.
End Average.

(** * The martingale and the rest *)

Variables (phi D : State -> Move -> I -> R) (g rho : State -> I -> R).
Variables (b : R) (v : State -> R) (Gamma varrho : R).
Hypothesis Hsplit : decomposes P indices phi D g rho.
Hypothesis Hbounds : step_bounds P indices D g rho b v Gamma varrho.

Theorem martingale_tail t start delta Delta :
  possible P start -> 0 < delta < 1 -> deviation_choice P t delta b v Delta ->
  Prob_paths P t start (fun path => norm indices (total D start path) > Delta) <= delta.
Proof.
  intros Hstart Hdelta Hchoice. pose proof (paths_distribution P HP t start Hstart) as Hpaths.
  destruct Hsplit as [Hcentred _], Hbounds as [Hincrement Hvariance _ _].
  pose proof (pinelis _ _ P _ indices D b t start HP Hstart Hcentred Hincrement) as Hpinelis.
  destruct Hchoice as [vmax Hvmax|psi vbar s omega delta1 Haverage Hdelta1].
  - eapply Rle_trans; [|apply (tail_at_level _ _ _ _ _ (INR t * vmax) delta Hpinelis); lra].
    apply chance_le; [assumption|]. intros path Hpath Hlarge. split; [exact Hlarge|].
    apply along_le_const; auto. intros z _ Hz _. apply Rle_trans with (v z); auto.
  - (* Q exceeds W with chance at most δ₁, and Pinelis's inequality takes the rest of δ. *)
    set (W := INR t * vbar + s + _).
    apply Rle_trans with ((delta - delta1) + delta1); [|lra].
    eapply Rle_trans; [|apply Rplus_le_compat;
      [apply (tail_at_level _ _ _ _ _ W _ Hpinelis)
      |apply (total_variance_tail v psi vbar s omega Haverage t start)]; auto; lra].
    apply union_bound; [assumption|]. intros path Hpath Hlarge. fold W.
    destruct (Rle_dec (along P (fun z _ => v z) start path) W) as [Hquiet|]; [left|right; lra].
    split; [exact Hlarge|]. eapply Rle_trans; [|exact Hquiet].
    apply (along_le P HP) with (t := t); auto.
Qed.

(** Without the two ends of g, what is left is the sum of t values of ρ. *)
Lemma residuals_bounded : forall t z path, possible P z -> In path (paths P t z) ->
  norm indices (fun i => total phi z path i - total D z path i - (g z i - g (path_end P z path) i))
  <= INR t * varrho.
Proof.
  unfold total. apply (paths_induction P HP).
  - intros z _. simpl. rewrite (norm_ext _ _ (fun _ => 0)), norm_zero; intros; lra.
  - intros t z m path Hz Hm IH. rewrite S_INR, Rmult_plus_distr_r, Rmult_1_l.
    eapply Rle_trans; [|apply Rplus_le_compat; [exact IH|now apply Hbounds with (z := z)]].
    apply norm_add. intros i Hi. simpl.
    rewrite (step_splits _ _ _ _ _ _ Hsplit) by assumption. ring.
Qed.

Theorem remainder_bounded t z path : possible P z -> In path (paths P t z) ->
  norm indices (fun i => total phi z path i - total D z path i) <= INR t * varrho + 2 * Gamma.
Proof.
  intros Hz Hpath. destruct Hbounds as [_ _ Hpotential _].
  pose proof (Hpotential _ Hz) as Hfirst.
  pose proof (Hpotential _ (path_end_possible P HP t z path Hz Hpath)) as Hlast.
  pose proof (norm_sub indices (g z) (g (path_end P z path)) _ (fun i _ => eq_refl)) as Hends.
  assert (Hboundary : norm indices (fun i => g z i - g (path_end P z path) i) <= 2 * Gamma) by lra.
  pose proof (residuals_bounded t z path Hz Hpath) as Hresiduals.
  eapply Rle_trans; [|apply (Rplus_le_compat _ _ _ _ Hresiduals Hboundary)].
  apply norm_add. intros. ring.
Qed.

(** The martingale has mean 0, so only the rest is left in the mean. *)
Theorem mean_total_bounded t z : possible P z ->
  norm indices (fun i => Expect_paths P t z (fun path => total phi z path i))
  <= INR t * varrho + 2 * Gamma.
Proof.
  intros Hz. pose proof (paths_distribution P HP t z Hz) as Hpaths.
  rewrite (norm_ext _ _ (fun i =>
    Expect_paths P t z (fun path => total phi z path i - total D z path i))).
  - eapply Rle_trans; [now apply norm_mean|]. apply mean_le_const; auto using remainder_bounded.
  - intros i Hi. unfold Expect_paths. rewrite mean_sub.
    enough (mean (paths P t z) (path_chance P z) (fun path => total D z path i) = 0) by lra.
    apply (martingale_mean_zero P HP); [|assumption]. intros. now apply Hsplit.
Qed.
End Deviation.
