(** For y = ξ·D with a nearly Gaussian ξ, the series κ and ψ are dominated by κ̄ and ψ̄.

    The two recursions are compared term by term, by Hölder's and Minkowski's inequalities. Only κ₂
    is bounded in another way, as a quadratic form in ξ. *)
From Spectral Require Export Moment.Expansion Moment.Gaussian.

Section Domination.
Variables (a : automaton) (Ha : probabilistic a) (B : basis).
Variables (p : vector) (G : matrix) (Hexact : solves_poisson a p G).
Variables (d n : nat) (Hn : (1 <= n)%nat).
Variables (theta : R) (E : (vector -> R) -> R) (Hgaussian : nearly_gaussian n d theta E).
Notation Z := (window_chain a B).
Notation m := (2 * n)%nat.
Notation coordinates := (seq 0 d).
Let HZ : lawful Z := window_chain_lawful a Ha B.
Let HE : positive_linear E := gaussian_linear _ _ _ _ Hgaussian.
Let Hp := exact_distribution a Ha p G Hexact.
Let Hm : (1 <= m)%nat.
Proof. lia. Qed.

Lemma size_linear v C : norm coordinates v <= C -> size_le E m 1 (fun xi => dot coordinates xi v) C.
Proof.
  intros HC. destruct (norm_nonneg coordinates v) as [Hpositive|Hzero].
  - eapply size_weaken;
      [apply (size_of_moment E HE m 1 (fun xi => Rabs (dot coordinates xi v)) _ Hpositive)|..].
    + intros. apply Rabs_pos.
    + rewrite <- (E_ext _ _ (fun xi => even_power (dot coordinates xi v) n)). apply Hgaussian.
    + intros. cbv beta. rewrite pow_1. apply Rle_abs.
    + lra.
  - apply size_constant; [assumption..|lra|]. intros xi.
    pose proof (cauchy_schwarz_abs coordinates xi v) as H. rewrite <- Hzero in H. lra.
Qed.

Lemma dominated_linear v C : norm coordinates v <= C ->
  dominated E m (fun xi => exp_line (dot coordinates xi v)) (exp_line C).
Proof. intros. now apply dominated_exp_line, size_linear. Qed.

Variables (D : word * nat -> nat * nat -> vector) (g : word * nat -> vector).
Definition projected (xi : vector) z e : R := dot coordinates xi (D z e).

Lemma size_variance s : 0 < s -> spread_choice a B p d n D s ->
  size_le E m 2 (fun xi =>
    long_run a B p (fun z => step_mean Z z (fun e => projected xi z e ^ 2))) s.
Proof.
  intros Hs [weights Hweights Hform Hmoment|Htrace].
  - set (form xi := sum coordinates (fun l => weights l * xi l ^ 2)).
    assert (Hnonneg : forall xi, 0 <= form xi).
    { intros xi. apply sum_nonneg. intros l Hl%in_range. auto using Rmult_le_pos, pow2_ge_0. }
    eapply size_weaken;
      [apply (size_of_moment E HE m 2 (fun xi => sqrt (form xi)) _ (sqrt_lt_R0 s Hs))|..].
    + intros. apply sqrt_pos.
    + rewrite pow_mult, pow2_sqrt by lra.
      rewrite (E_ext _ (fun xi => form xi ^ n)) by (intros; now rewrite pow_mult, pow2_sqrt).
      pose proof (gaussian_quadratic _ _ _ _ Hgaussian weights Hweights).
      pose proof (normal_moment_even n). apply (Rmult_le_reg_r (normal_moment m));
        unfold form, vector in *; lra.
    + intros xi. cbv beta. rewrite pow2_sqrt, !Rabs_pos_eq; auto; [apply Hform|].
      rewrite <- (long_run_const a Ha B p G Hexact 0). apply (long_run_le a Ha B p G Hexact).
      intros z Hz. apply mean_ge_const; [now apply HZ|]. intros. apply pow2_ge_0.
    + rewrite pow2_sqrt; lra.
  - assert (Hgauge : gauge (size_le E m 2)) by (apply size_gauge; assumption || lia).
    eapply size_weaken; [|intros; apply Rle_refl|exact Htrace].
    apply (long_run_within a Ha B Hgauge); [|assumption]. intros z Hz.
    apply (within_mean Hgauge); [now apply HZ|]. intros e _.
    pose proof (size_linear (D z e) _ (Rle_refl _)) as Hlinear.
    eapply size_weaken; [apply (size_mul E HE m Hm 1 1); [lia|exact Hlinear..]| |lra].
    intros xi. right. f_equal. unfold projected. ring.
Qed.

Variables (size : word * nat -> nat * nat -> R) (gamma : word * nat -> R).
Variables (kappa : series) (psi : word * nat -> series) (boundary : series).
Hypothesis Hbounds : moment_bounds a B p G d n D g size gamma kappa psi boundary.

Lemma expansion_dominated j : (j <= m)%nat ->
  size_le E m j (fun xi => growth a B p G (projected xi) j) (kappa j) /\
  forall z, possible Z z -> size_le E m j (fun xi => profile a B p G (projected xi) z j) (psi z j).
Proof.
  destruct Hbounds as [Hsize _ (Hkappa0 & Hkappa1 & Hlow) [Hpositive Hspread] Hkappa Hpsi _].
  induction j as [j IH] using lt_wf_ind. intros Hj.
  pose proof (size_gauge E HE m Hm j Hj) as Hgauge.
  assert (Hsource : forall z, possible Z z ->
    size_le E m j (fun xi => source a B p G (projected xi) j z)
      (moment_source Z size kappa psi j z)).
  { intros z Hz. apply Hgauge; [apply (within_mean Hgauge); [now apply HZ|intros e He]|].
    - apply (size_convolution E HE m Hm j _ (fun xi => exp_line (projected xi z e))
               (fun xi => profile a B p G (projected xi) (next Z z e))); [assumption|].
      intros i Hi%in_seq. split; [lia|]. split; [apply dominated_linear; auto; lia|].
      apply IH; [lia..|now apply HZ].
    - apply (size_convolution E HE m Hm j _ (fun xi => series_opp (growth a B p G (projected xi)))
               (fun xi => profile a B p G (projected xi) z)); [assumption|].
      intros i Hi%in_seq. split; [lia|]. split; [apply size_opp|]; apply IH; assumption || lia. }
  destruct j as [|[|j]]; (split; [|intros z Hz]).
  - rewrite Hkappa0. now apply size_zero.
  - rewrite (proj1 (Hlow z)). now apply (size_one E HE m Hm 0).
  - rewrite Hkappa1. now apply size_zero.
  - rewrite (proj2 (Hlow z)). now apply size_zero.
  - destruct j as [|j].
    + eapply size_weaken; [apply (within_scale _ Hgauge (/ 2)), size_variance, Hspread; lra| |lra].
      intros xi. cbv beta. rewrite growth_second by assumption. right. f_equal. lra.
    + eapply size_weaken;
        [exact (long_run_within a Ha B Hgauge _ _ Hsource p Hp)| |apply Hkappa; lia].
      intros xi. rewrite growth_equation. apply Rle_refl.
  - eapply size_weaken;
      [exact (accumulated_within a Ha B Hgauge _ _ Hsource G z (size_opp E m _) Hz)| |].
    + intros xi. rewrite profile_equation. apply Rle_refl.
    + apply Hpsi; [lia|assumption].
Qed.

(** χ(z) = exp(λξ·g(z))·ψ(z). *)
Definition end_factor (xi : vector) (z : word * nat) : series :=
  exp_line (dot coordinates xi (g z)) ⊗ profile a B p G (projected xi) z.

Lemma end_factor_dominated z : possible Z z -> dominated E m (fun xi => end_factor xi z) boundary.
Proof.
  intros Hz.
  apply (dominated_weaken E m _ (exp_line (gamma z) ⊗ psi z)); [|intros; now apply Hbounds].
  apply dominated_mul; [assumption..|now apply dominated_linear, Hbounds|].
  intros j Hj. now apply expansion_dominated.
Qed.

Lemma power_dominated t :
  dominated E m (fun xi => series_pow (series_one ⊕ growth a B p G (projected xi)) t)
            (series_exp (fun j => INR t * kappa j)).
Proof.
  assert (Hzero : kappa O = 0) by apply Hbounds. rewrite <- exp_multiple by assumption.
  apply dominated_pow, (dominated_weaken E m _ (series_one ⊕ kappa)); [assumption..| |].
  - intros j Hj. apply size_add; auto using size_one. now apply expansion_dominated.
  - apply below_exp; [|assumption]. intros j Hj.
    split; [now apply expansion_dominated|apply Rle_refl].
Qed.
End Domination.
