(** Pinelis's inequality: Freedman's proof, with cosh λ‖M‖ in place of e^(λM).

    No norm is differentiated. cosh √y is convex, so cosh ‖y + D‖ lies below the chord between the
    cases where D points along y and against it. That chord is linear in y·D, which has mean 0. *)
From Spectral Require Export Algebra.Norms Probability.Freedman.

(** For u = ‖y‖, d = ‖D‖, inner = y·D and w = ‖y + D‖. *)
Lemma cosh_step u d inner w : 0 <= u -> 0 <= d -> Rabs inner <= u * d ->
  w * w = u * u + 2 * inner + d * d -> cosh w <= cosh u * (exp d - d) + sinh u / u * inner.
Proof.
  intros Hu Hd Hinner Hw.
  assert (Hrange : - (u * d) <= inner <= u * d) by (revert Hinner; split_Rabs; lra).
  assert (exists cosine, -1 <= cosine <= 1 /\ inner = cosine * (u * d)) as (cosine & Hcosine & ->).
  { destruct (Req_dec (u * d) 0); [exists 0; lra|]. assert (0 < u * d) by lra.
    assert (inner = inner / (u * d) * (u * d)) by (field; split; nra).
    exists (inner / (u * d)). split; [nra|assumption]. }
  eapply Rle_trans; [apply (cosh_chord (u + d) (u - d) w ((1 + cosine) / 2)); lra|].
  replace (sinh u / u * (cosine * (u * d))) with (cosine * d * sinh u)
    by (destruct (Req_dec u 0) as [->|]; [rewrite sinh_0; ring|now field]).
  (* The two sides differ by this product. *)
  assert (Hgap : 0 <= (cosh u - cosine * sinh u) * (sinh d - d)).
  { apply Rmult_le_pos; [|pose proof (sinh_ge d Hd); lra].
    unfold cosh, sinh. pose proof (exp_pos u). pose proof (exp_pos (- u)). nra. }
  unfold cosh, sinh, Rminus in *. rewrite !Ropp_plus_distr, Ropp_involutive, !exp_plus. lra.
Qed.

Lemma cosh_norm_step {I} (indices : list I) y D b rate :
  0 <= rate -> rate * b < 3 -> norm indices D <= b ->
  let u := rate * norm indices y in
  cosh (rate * norm indices (fun i => y i + D i))
  <= cosh u * (1 + kappa b rate * dot indices D D) + sinh u / u * (rate * rate * dot indices y D).
Proof.
  intros Hrate Hsmall Hb u. eapply Rle_trans.
  - apply (cosh_step u (rate * norm indices D) (rate * rate * dot indices y D));
      unfold u; auto using Rmult_le_pos, norm_nonneg.
    + assert (Hsquare : 0 <= rate * rate) by apply Rle_0_sqr.
      rewrite Rabs_mult, (Rabs_pos_eq _ Hsquare).
      pose proof (Rmult_le_compat_l _ _ _ Hsquare (cauchy_schwarz_abs indices y D)). lra.
    + rewrite (norm_ext _ _ (fun i => 1 * y i + 1 * D i)) by (intros; ring).
      pose proof (dot_expand indices y D 1 1) as Hexpand. rewrite <- !norm_square in Hexpand.
      apply (f_equal (Rmult (rate * rate))) in Hexpand. lra.
  - apply Rplus_le_compat_r, Rmult_le_compat_l; [pose proof (cosh_ge_1 u); lra|].
    pose proof (exp_le_kappa b rate _ (Rle_trans _ _ _ (norm_nonneg _ _) Hb) Hrate Hsmall Hb).
    rewrite <- norm_square. lra.
Qed.

Section Vectors.
Context {State Move I : Type} (P : process State Move) (HP : lawful P).
Variables (indices : list I) (D : State -> Move -> I -> R) (b rate : R).
Hypothesis Hcentred :
  forall z i, possible P z -> In i indices -> step_mean P z (fun m => D z m i) = 0.
Hypothesis Hbounded : forall z m, possible P z -> In m (moves P z) -> norm indices (D z m) <= b.
Hypotheses (Hrate : 0 <= rate) (Hsmall : rate * b < 3).

Let add (y : I -> R) z m i := y i + D z m i.
Let size y := cosh (rate * norm indices y).
Let square z m := dot indices (D z m) (D z m).

Lemma cosh_growth y z : possible P z ->
  step_mean P z (fun m => size (add y z m))
  <= size y * (1 + kappa b rate * step_mean P z (square z)).
Proof.
  intros Hz. pose proof (moves_distribution P HP z Hz) as Hmoves.
  assert (Hlinear : step_mean P z (fun m => dot indices y (D z m)) = 0).
  { unfold step_mean in *. rewrite mean_dot. apply sum_zero. intros. rewrite Hcentred; auto. ring. }
  eapply Rle_trans.
  - apply mean_le; [assumption|]. intros m Hm. apply (cosh_norm_step indices y (D z m) b); auto.
  - unfold step_mean in *. rewrite mean_add, !mean_scale_l, Hlinear.
    rewrite mean_add, mean_const, mean_scale_l by assumption. unfold size, square. lra.
Qed.

Lemma pinelis_mean_le t start : possible P start ->
  Expect_paths P t start (fun path =>
    exp (rate * norm indices (fun i => along P (fun z m => D z m i) start path))
    * exp (- (kappa b rate * predictable P square start path))) <= 2.
Proof.
  intros Hstart.
  assert (Htotal : forall path y z i,
    accumulate P add y z path i = y i + along P (fun z m => D z m i) z path).
  { induction path as [|m path IH]; intros; simpl; rewrite ?IH; unfold add; ring. }
  assert (Hsize : forall y, 0 <= size y).
  { intros y. eapply Rle_trans; [apply Rle_0_1|apply cosh_ge_1]. }
  replace 2 with (2 * size (fun _ => 0))
    by (unfold size; rewrite norm_zero, Rmult_0_r, cosh_0; ring).
  pose proof (discounted_mean_le P HP add size square _ Hsize cosh_growth t) as Hdiscounted.
  eapply Rle_trans; [|apply Rmult_le_compat_l, (Hdiscounted _ _ Hstart); lra].
  unfold Expect_paths. rewrite <- mean_scale_l. apply mean_le; auto using paths_distribution.
  intros path _. rewrite <- Rmult_assoc. apply Rmult_le_compat_r; [apply exp_nonneg|]. unfold size.
  rewrite (norm_ext _ (accumulate _ _ _ _ _) (fun i => along P (fun z m => D z m i) start path))
    by (intros; rewrite Htotal; ring).
  set (u := rate * _). unfold cosh. pose proof (exp_pos (- u)). lra.
Qed.
End Vectors.

Theorem pinelis : pinelis_statement.
Proof.
  intros State Move P I indices D b t start HP Hstart Hcentred Hbounded.
  apply tails_from_means; auto using paths_distribution.
  - apply Rle_trans with (step_mean P start (fun m => norm indices (D start m))).
    + apply mean_ge_const; auto using moves_distribution, norm_nonneg.
    + apply mean_le_const; auto using moves_distribution.
  - lra.
  - intros path. apply predictable_nonneg; auto using dot_self_nonneg.
  - intros. now apply pinelis_mean_le.
Qed.
