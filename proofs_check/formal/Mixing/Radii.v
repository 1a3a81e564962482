(** The radii of a process that forgets its past: Theorem 1, applied to one entry of Ĥ and to the
    Frobenius norm of the error. The paper's radii are the sharpened ones, rounded up. *)
From Spectral Require Export Mixing.Covariance Mixing.Windows Mixing.Powers.

Lemma deviation_of_horizon L t delta : (1 <= L)%nat -> (1 <= t)%nat ->
  deviation L t delta = / INR t * sqrt (INR (t + (L - 1)) * ln (1 / delta) / 2).
Proof.
  intros HL Ht%lt_0_INR. rewrite <- (sqrt_square (/ INR t)) by auto with real.
  rewrite <- sqrt_mult_alt by apply Rle_0_sqr. unfold deviation. f_equal.
  rewrite plus_INR, minus_INR by assumption. simpl. field. lra.
Qed.

Lemma deviation_positive L t delta :
  (1 <= L)%nat -> (1 <= t)%nat -> 0 < delta < 1 -> 0 < deviation L t delta.
Proof.
  intros HL Ht Hdelta%ln_inverse_positive. rewrite deviation_of_horizon by assumption.
  apply Rmult_lt_0_compat; [now apply Rinv_0_lt_compat, lt_0_INR|].
  apply sqrt_lt_R0, Rdiv_lt_0_compat; [|lra]. apply Rmult_lt_0_compat; [apply lt_0_INR; lia|easy].
Qed.

Lemma deviation_monotone l L t delta : (l <= L)%nat -> (1 <= t)%nat -> 0 < delta < 1 ->
  deviation l t delta <= deviation L t delta.
Proof.
  intros Hle%le_INR Ht%lt_0_INR Hdelta%ln_inverse_positive. apply sqrt_le_1_alt.
  apply Rmult_le_compat_r; [left; apply Rinv_0_lt_compat; lra|]. apply Rmult_le_compat_r; [lra|].
  apply Rplus_le_compat_l, Rmult_le_compat_r; [auto with real|lra].
Qed.

Lemma window_factor_positive a B : valid_basis a B -> 0 < INR (window B) * sqrt (INR (dimension B)).
Proof.
  intros HB. apply Rmult_lt_0_compat; [apply lt_0_INR, HB|].
  now apply sqrt_lt_R0, lt_0_INR, (dimension_positive a).
Qed.

Lemma strict_is_radius a B t delta r :
  stochastic a -> is_strict_radius a B t delta r -> is_radius a B t delta r.
Proof.
  intros Ha. apply Rle_trans, chance_le; [now apply weight_distribution|].
  intros x _ Hexceeds less Hless%Rlt_le. now apply (error_exceeds_mono _ _ _ _ r).
Qed.

Section Forgetful.
Variables (a : automaton) (total : R) (b : nat -> R) (Hforgetful : forgetful a total b).
Variables (B : basis) (t : nat) (delta : R).
Hypotheses (HB : valid_basis a B) (Ht : (1 <= t)%nat) (Hdelta : 0 < delta < 1).
Let Ha := forgetful_stochastic _ _ _ Hforgetful.

(** Theorem 1 for a function of t windows of length L. *)
Lemma windows_deviation g L c r : (1 <= L)%nat -> 0 < c ->
  lipschitz (nsymbols a) (t + (L - 1)) (c / INR t) g ->
  c * (1 + total) * deviation L t delta <= r ->
  Prob a (t + (L - 1)) (fun x => g x - Expect a (t + (L - 1)) g > r) <= delta.
Proof.
  intros HL Hc Hg Hr. rewrite deviation_of_horizon in Hr by assumption.
  eapply Rle_trans;
    [|apply (lipschitz_deviation _ _ (stochastic_process a Ha) g _ _ (1 + total) _ Hg)].
  - apply chance_le; [now apply weight_distribution|]. intros x _.
    apply Rle_lt_trans. eapply Rle_trans; [|exact Hr]. right. unfold Rdiv at 1.
    rewrite <- (Rmult_assoc _ (/ INR t)). f_equal. ring.
  - now apply Rdiv_lt_0_compat, lt_0_INR.
  - now apply (forgetful_eta a total b).
  - lia.
  - exact Hdelta.
Qed.

Theorem forgetful_radius m : mass a B t <= m ->
  is_radius a B t delta (sharpened_radius B m total t delta).
Proof.
  intros Hmass. pose proof (mean_error a total b Hforgetful B t m HB Ht Hmass) as Hmean.
  set (error x := norm (entries B) (fun uv => Hhat t x uv - Hbar a B t uv)) in Hmean.
  eapply Rle_trans; [|apply (windows_deviation error (window B)
                               (INR (window B) * sqrt (INR (dimension B)))); [| | |apply Rle_refl]].
  - apply chance_le; [now apply weight_distribution|]. intros x _ Hlarge%error_exceeds_frobenius.
    fold (error x) in Hlarge. fold (horizon B t). unfold sharpened_radius in Hlarge. lra.
  - apply HB.
  - now apply (window_factor_positive a).
  - now apply error_lipschitz.
Qed.

(** A word of length l is counted on the first t + l − 1 symbols. The sign chooses the tail. *)
Lemma frequency_tail w sign r : Rabs sign = 1 -> (length w <= window B)%nat ->
  INR (length w) * (1 + total) * deviation (length w) t delta <= r ->
  Prob a (horizon B t)
    (fun x => sign * (frequency t w x - Expect a (horizon B t) (frequency t w)) > r) <= delta.
Proof.
  intros Hsign Hshort Hr. pose proof (weight_distribution a Ha) as Hlaw.
  destruct (Nat.eq_dec (length w) 0) as [->%length_zero_iff_nil|Hnonempty].
  - unfold Prob, Expect. rewrite chance_never; [lra|apply Hlaw|]. intros x _.
    rewrite (mean_ext _ _ _ _ (fun y _ => frequency_nil t y Ht)), mean_const, frequency_nil by auto.
    simpl in Hr. lra.
  - set (T := (t + (length w - 1))%nat).
    assert (Hreads : forall u v, In u (words (nsymbols a) T) ->
                     frequency t w (u ++ v) = frequency t w u).
    { intros u v [Hu _]%in_words. unfold frequency. f_equal. apply sum_ext. intros s Hs%in_range.
      rewrite skipn_app. apply begins_app. rewrite skipn_length. lia. }
    replace (horizon B t) with (T + (window B - length w))%nat by (unfold horizon; lia).
    rewrite (Expect_prefix a Ha _ _ _ (frequency t w)) by auto.
    eapply Rle_trans; [|apply (windows_deviation (fun x => sign * frequency t w x) (length w)
                                 (INR (length w)) r); [lia|apply lt_0_INR; lia| |exact Hr]].
    + right. apply (Expect_prefix a Ha). intros u v Hu _. fold T. unfold Expect.
      now rewrite (Hreads u v Hu), mean_scale_l, Rmult_minus_distr_l.
    + eapply lipschitz_scale; [|now apply frequency_lipschitz]. rewrite Hsign. lra.
Qed.

Theorem forgetful_entry_radius uv L e : In uv (entries B) -> (length (entry_word uv) <= L)%nat ->
  1 + total <= e -> is_entry_radius a B t uv delta (INR L * e * deviation L t delta).
Proof.
  intros Huv%entry_word_length HL He. set (w := entry_word uv) in *.
  pose proof (forgetful_total_nonneg _ _ _ Hforgetful) as Htotal.
  assert (Hr : INR (length w) * (1 + total) * deviation (length w) t delta
               <= INR L * e * deviation L t delta).
  { apply Rmult_le_compat; [|apply sqrt_pos| |now apply deviation_monotone].
    - apply Rmult_le_pos; [apply pos_INR|lra].
    - apply Rmult_le_compat; auto using pos_INR, le_INR. lra. }
  assert (Hminus : Rabs (- 1) = 1) by (rewrite Rabs_left; lra).
  split.
  - eapply Rle_trans; [|exact (frequency_tail w 1 _ Rabs_R1 Huv Hr)].
    apply chance_le; [now apply weight_distribution|]. intros x _. now rewrite Rmult_1_l.
  - eapply Rle_trans; [|exact (frequency_tail w (- 1) _ Hminus Huv Hr)].
    apply chance_le; [now apply weight_distribution|]. intros x _.
    change (Expect a _ (frequency t w)) with (Hbar a B t uv). unfold Hhat. fold w. lra.
Qed.
End Forgetful.

Theorem sharpened_lt_theorem3 a mu B m C theta t delta :
  geometric mu C theta -> valid_basis a B -> 0 <= m -> (1 <= t)%nat -> 0 < delta < 1 ->
  sharpened_radius B m (C / (1 - theta)) t delta < theorem3_radius B m C theta t delta.
Proof.
  intros Hgeometric HB Hm Ht Hdelta. pose proof (lt_0_INR t Ht) as Hlength.
  pose proof (geometric_eta _ _ _ Hgeometric) as Heta.
  destruct Hgeometric as (HC & Htheta & _).
  assert (Htotal : 0 <= C / (1 - theta)) by (apply Rle_mult_inv_pos; lra).
  pose proof (pos_INR (window B)) as HL. apply Rplus_le_lt_compat.
  - assert (Hrate : 0 <= 2 * m / INR t) by (apply Rle_mult_inv_pos; lra).
    replace (_ * m / INR t) with (2 * m / INR t * (INR (window B) - / 2 + 2 * C / (1 - theta)))
      by (field; lra).
    rewrite sqrt_mult_alt, Rmult_comm by assumption. apply Rmult_le_compat_r; [apply sqrt_pos|].
    pose proof (sqrt_pos (INR (window B))) as Hfirst.
    pose proof (sqrt_pos (2 * C / (1 - theta))) as Hsecond.
    rewrite <- sqrt_square by lra. apply sqrt_le_1_alt.
    pose proof (sqrt_sqrt _ HL). pose proof (sqrt_sqrt (2 * C / (1 - theta)) ltac:(lra)).
    pose proof (Rmult_le_pos _ _ Hfirst Hsecond). lra.
  - assert (Hfactor : 0 < INR (window B) * sqrt (INR (dimension B)) * deviation (window B) t delta).
    { apply Rmult_lt_0_compat; [now apply (window_factor_positive a)|].
      apply deviation_positive; [apply HB|assumption..]. }
    assert (Hspare : 1 + C / (1 - theta) < 2 * (C / (theta * (1 - theta)))) by lra.
    apply (Rmult_lt_compat_l _ _ _ Hfactor) in Hspare. unfold entry_radius. lra.
Qed.
