(** Selberg's polynomial ([cited.selberg]), and a lower bound on the quantile ([project.quantile]).

    An interval's indicator is its length plus two sawtooth functions, and the polynomial is its
    length plus two of Vaaler's. Where the error is at most r, the polynomial is at least 1. *)
From Spectral Require Export Quantile.Sawtooth Automata.Hankel.

Lemma vaaler_periodic K theta n : vaaler K (theta + INR n * PI) = vaaler K theta.
Proof.
  unfold vaaler. do 2 f_equal. apply sum_ext. intros j _.
  replace (2 * INR j * (theta + INR n * PI)) with (2 * INR j * theta + 2 * INR (j * n) * PI)
    by (rewrite mult_INR; ring).
  now rewrite sin_period, cos_period.
Qed.

Lemma shift_into_unit x : exists m, 0 < x + IZR m <= 1.
Proof. exists (up (- x)). pose proof (archimed (- x)). lra. Qed.

Lemma vaaler_above_shift K x m : x + IZR m <= 1 -> x + IZR m - 1 / 2 <= vaaler K (PI * x).
Proof.
  intros Hm. destruct (shift_into_unit x) as [best Hbest]. pose proof PI_RGT_0.
  assert (IZR m <= IZR best).
  { apply IZR_le, Z.lt_succ_r, lt_IZR. rewrite succ_IZR. lra. }
  replace (vaaler K (PI * x)) with (vaaler K (PI * (x + IZR best))).
  - eapply Rle_trans; [|apply vaaler_above; nra].
    replace (PI * (x + IZR best) / PI) with (x + IZR best) by (field; lra). lra.
  - rewrite <- (vaaler_periodic K _ (Z.to_nat (- best))).
    rewrite <- (vaaler_periodic K (PI * x) (Z.to_nat best)), !INR_IZR_INZ.
    replace (Z.of_nat (Z.to_nat best)) with (best + Z.of_nat (Z.to_nat (- best)))%Z by lia.
    rewrite plus_IZR. f_equal. ring.
Qed.

Lemma selberg_by_sawtooth K rho x :
  selberg_polynomial K rho x = 2 * rho + vaaler K (PI * (x - rho)) + vaaler K (PI * (- x - rho)).
Proof.
  assert (Hcombine : forall N f g h, 0 < N -> (forall k, 2 * f k = g k + h k) ->
    2 * rho + 1 / N + 2 / N * sum (seq 1 K) f
    = 2 * rho + (1 / (2 * N) + sum (seq 1 K) g / N) + (1 / (2 * N) + sum (seq 1 K) h / N)).
  { intros N f g h HN Hterms. rewrite (sum_ext _ f (fun k => / 2 * (g k + h k))).
    - rewrite sum_scale_l, sum_add. field. lra.
    - intros k _. rewrite <- Hterms. lra. }
  apply Hcombine; [apply lt_0_INR; lia|]. intros k. cbv zeta.
  set (u := 2 * PI * INR k * x). set (v := 2 * PI * INR k * rho).
  replace (2 * INR k * (PI * (x - rho))) with (u - v) by (unfold u, v; ring).
  replace (2 * INR k * (PI * (- x - rho))) with (- u - v) by (unfold u, v; ring).
  rewrite !sin_minus, !cos_minus, sin_neg, cos_neg. unfold Rdiv. ring.
Qed.

Theorem selberg : selberg_statement.
Proof.
  intros K rho x Hrho. rewrite selberg_by_sawtooth.
  pose proof (vaaler_above_shift K (x - rho)) as Hright.
  pose proof (vaaler_above_shift K (- x - rho)) as Hleft. split.
  - destruct (shift_into_unit (x - rho)) as [m Hm].
    specialize (Hright m). specialize (Hleft (1 - m)%Z). rewrite minus_IZR in Hleft. lra.
  - specialize (Hright 1%Z). specialize (Hleft 1%Z). split_Rabs; lra.
Qed.

Lemma form_bounded {I J} (rows : list I) (columns : list J) M r x y :
  spectral_norm_le rows columns M r ->
  Rabs (sum rows (fun i => sum columns (fun j => x i * M (i, j) * y j)))
  <= r * (norm rows x * norm columns y).
Proof.
  intros [_ Hform]. apply Rabs_le. split; [|apply Hform].
  apply Ropp_le_cancel. rewrite Ropp_involutive, <- norm_opp, <- sum_opp.
  eapply Rle_trans; [|apply Hform]. apply sum_le. intros i _. rewrite <- sum_opp.
  apply sum_le. intros. lra.
Qed.

Theorem quantile : quantile_statement.
Proof.
  intros a B t delta K rho period x y Ha Hrho Hperiod size form Hsize Hmean.
  pose proof (weight_distribution a Ha (horizon B t)) as Hlaw.
  set (T w := selberg_polynomial K rho (form w / period)) in Hmean.
  set (far := error_exceeds a B t (rho * period / size)).
  enough (1 <= Expect a (horizon B t) T + Prob a (horizon B t) far) by lra.
  unfold Expect, Prob, chance. rewrite <- mean_add. apply (mean_ge_const _ _ Hlaw). intros w _.
  destruct (selberg K rho (form w / period) Hrho) as [Hnonneg Hinside]. fold (T w) in *.
  destruct (indicator_cases (far w)) as [[_ ->]|[Hnear%Classical_Prop.NNPP ->]]; [lra|].
  rewrite Rplus_0_r. apply Hinside. unfold Rdiv.
  rewrite Rabs_mult, (Rabs_pos_eq (/ period)) by auto with real.
  eapply Rle_trans; [apply Rmult_le_compat_r, (form_bounded _ _ _ _ x y Hnear); auto with real|].
  fold size. right. field. lra.
Qed.
