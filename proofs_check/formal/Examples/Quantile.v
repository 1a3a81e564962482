(** One symbol estimates the repeater's chance of a 0 with an error of 1/2, so 1/4 is no radius.

    With one harmonic and ρ = 1/4, Selberg's polynomial is 1 + cos(2πx)/π, which shows that. *)
From Spectral Require Import Quantile.Selberg Examples.Variance Examples.Mixing.

Example one_harmonic x : selberg_polynomial 1 (1 / 4) x = 1 + cos (2 * PI * x) / PI.
Proof.
  unfold selberg_polynomial. cbn [seq sum INR]. rewrite Rmult_1_r.
  replace (2 * PI * (1 / 4)) with (PI / 2) by lra.
  replace (PI * (1 / (1 + 1))) with (PI / 2) by lra.
  rewrite sin_PI2, cos_PI2. field. apply PI_neq0.
Qed.

Example selberg_example x : Rabs x <= 1 / 4 -> 1 <= 1 + cos (2 * PI * x) / PI.
Proof. rewrite <- one_harmonic. apply selberg. lra. Qed.

Example quantile_example : ~ is_radius repeater one_symbol 1 (1 / 20) (1 / 4).
Proof.
  pose proof (probabilistic_stochastic _ repeater_probabilistic) as Ha.
  pose proof (quantile _ one_symbol 1%nat (1 / 20) 1%nat (1 / 4) 1 (fun _ => 1) (fun _ => 1) Ha)
    as Hfar.
  cbn [one_symbol prefixes suffixes] in Hfar. rewrite !norm_single in Hfar by lra.
  replace (1 / 4 * 1 / (1 * 1)) with (1 / 4) in Hfar by lra.
  apply Rlt_not_le, Hfar; [lra..|]. clear Hfar. apply Rle_lt_trans with (1 - / PI).
  - apply (mean_le_const _ _ (weight_distribution _ Ha _)). intros w Hw. rewrite one_harmonic.
    set (error := sum _ _ / 1). assert (error = 1 / 2 \/ error = - (1 / 2)) as Herror.
    { unfold error, Hbar, Hhat, frequency.
      destruct Hw as [<-|[<-|[]]]; cbn -[begins]; rewrite !begins_cons, !begins_nil; cbn; lra. }
    destruct Herror as [-> | ->]; rewrite <- ?Ropp_mult_distr_r, ?cos_neg;
      replace (2 * PI * (1 / 2)) with PI by lra; rewrite cos_PI; lra.
  - pose proof (Rinv_le_contravar _ _ PI_RGT_0 PI_4). lra.
Qed.
