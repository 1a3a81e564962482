(** Singular values without eigenvalues: they exist, and obey Weyl's inequality ([cited.weyl]).

    σ_n(M) ≥ s means that M stretches some n-dimensional space by s. On that same space M + E
    stretches by s − ‖E‖₂, by the triangle inequality. A matrix that factors through fewer than n
    dimensions sends a vector of each such space to 0, so its σ_n is 0. *)
From Spectral Require Export Rank.Combinations.

Section SpectralNorm.
Context {I J : Type} (rows : list I) (columns : list J).
Notation bounded := (spectral_norm_le rows columns).

Lemma form_times M x y :
  sum rows (fun i => sum columns (fun j => x i * M (i, j) * y j)) = dot rows x (times columns M y).
Proof.
  apply sum_ext. intros. unfold times. rewrite <- sum_scale_l. apply sum_ext. intros. ring.
Qed.

Lemma norm_times_le M r y : bounded M r -> norm rows (times columns M y) <= r * norm columns y.
Proof.
  intros [Hr Hform]. specialize (Hform (times columns M y) y).
  rewrite form_times, <- norm_square in Hform.
  pose proof (Rmult_le_pos _ _ Hr (norm_nonneg columns y)). nra.
Qed.

Lemma spectral_norm_le_times M r :
  0 <= r -> (forall y, norm rows (times columns M y) <= r * norm columns y) -> bounded M r.
Proof.
  intros Hr Hshrinks. split; [assumption|]. intros x y. rewrite form_times.
  pose proof (cauchy_schwarz rows x (times columns M y)).
  pose proof (Rmult_le_compat_l _ _ _ (norm_nonneg rows x) (Hshrinks y)). lra.
Qed.

Lemma spectral_norm_le_ext M M' r :
  (forall i j, In i rows -> In j columns -> M (i, j) = M' (i, j)) -> bounded M r -> bounded M' r.
Proof.
  intros Heq [Hr Hform]. split; [assumption|]. intros x y. eapply Rle_trans; [|apply Hform].
  right. do 2 (apply sum_ext; intros). now rewrite Heq.
Qed.

Lemma spectral_distance_sym M M' r :
  bounded (fun ij => M ij - M' ij) r -> bounded (fun ij => M' ij - M ij) r.
Proof.
  intros [Hr Hform]. split; [assumption|]. intros x y. rewrite <- (norm_opp rows x).
  eapply Rle_trans; [|apply Hform]. right. do 2 (apply sum_ext; intros). ring.
Qed.

Lemma spectral_norm_le_transpose M r :
  bounded M r -> spectral_norm_le columns rows (fun ji => M (snd ji, fst ji)) r.
Proof.
  intros [Hr Hform]. split; [assumption|]. intros y x. rewrite (Rmult_comm (norm columns y)).
  eapply Rle_trans; [|apply Hform]. right. rewrite sum_swap.
  do 2 (apply sum_ext; intros). simpl. ring.
Qed.
End SpectralNorm.

(** Leaving out rows does not raise the norm. *)
Lemma spectral_norm_le_rows {I J} (rows part : list I) (columns : list J) M r :
  NoDup part -> incl part rows ->
  spectral_norm_le rows columns M r -> spectral_norm_le part columns M r.
Proof.
  intros Hdistinct Hincl HM. apply spectral_norm_le_times; [apply HM|]. intros y.
  eapply Rle_trans; [|apply (norm_times_le rows), HM].
  apply sqrt_le_1_alt, sum_incl_le; auto. intros. apply Rle_0_sqr.
Qed.

Section SingularValues.
Context {I J : Type} (rows : list I) (columns : list J).
Notation stretches := (stretches rows columns).
Notation singular_value := (singular_value rows columns).

Theorem singular_value_exists M n : (1 <= n)%nat -> exists sigma, singular_value M n sigma.
Proof.
  intros Hn. destruct (completeness (fun s => s = 0 \/ stretches M n s)) as [sigma Hsigma]; eauto.
  exists (norm (list_prod rows columns) M). intros s [->|[Y HY]]; [apply norm_nonneg|].
  destruct (HY (fun _ => 1)) as [Hpos Hstretch]; [exists O; split; [lia|lra]|].
  eapply Rmult_le_reg_r, Rle_trans; [exact Hpos|exact Hstretch|].
  apply (norm_times_le rows), spectral_le_frobenius, Rle_refl.
Qed.

Lemma singular_value_nonneg M n sigma : singular_value M n sigma -> 0 <= sigma.
Proof. intros [Habove _]. apply Habove. now left. Qed.

Lemma singular_value_ge M n sigma s : singular_value M n sigma -> stretches M n s -> s <= sigma.
Proof. intros [Habove _] Hs. apply Habove. now right. Qed.

Lemma singular_value_le M n sigma b : singular_value M n sigma ->
  0 <= b -> (forall s, 0 < s -> stretches M n s -> s <= b) -> sigma <= b.
Proof.
  intros [_ Hleast] Hb Hbound. apply Hleast. intros s [->|Hs]; [assumption|].
  destruct (Rlt_le_dec 0 s); [auto|lra].
Qed.

Lemma stretches_fewer M n s : stretches M (S n) s -> stretches M n s.
Proof.
  intros [Y HY]. exists Y. intros c (k & Hk & Hck). cbv zeta in *.
  set (padded k := if (k <? n)%nat then c k else 0).
  assert (Hsame : forall j, combination n c Y j = combination (S n) padded Y j).
  { intros j. unfold combination, padded. rewrite sum_range_last, Nat.ltb_irrefl.
    rewrite Rmult_0_l, Rplus_0_r. apply sum_ext. now intros l ->%in_range%Nat.ltb_lt. }
  rewrite (norm_ext _ _ _ (fun j _ => Hsame j)).
  rewrite (norm_ext rows _ (times columns M (combination (S n) padded Y)))
    by (intros; now apply mean_ext).
  apply HY. exists k. unfold padded. rewrite (proj2 (Nat.ltb_lt k n) Hk). auto.
Qed.

Theorem singular_value_ordered M n sigma next :
  singular_value M n sigma -> singular_value M (S n) next -> next <= sigma.
Proof.
  intros Hsigma Hnext. apply (singular_value_le _ _ _ _ Hnext);
    eauto using singular_value_nonneg, singular_value_ge, stretches_fewer.
Qed.

Lemma stretches_nearby M M' r n s :
  spectral_norm_le rows columns (fun ij => M ij - M' ij) r ->
  stretches M n s -> stretches M' n (s - r).
Proof.
  intros Hnear [Y HY]. exists Y. intros c [Hpos Hstretch]%HY y. fold y in Hpos, Hstretch.
  split; [assumption|]. pose proof (norm_times_le _ _ _ _ y Hnear) as Hsmall.
  set (change := times _ _ y) in Hsmall.
  enough (norm rows (times columns M y) <= norm rows (times columns M' y) + norm rows change)
    by lra.
  apply norm_add. intros. unfold change, times. rewrite <- sum_add. apply sum_ext. intros. ring.
Qed.

Lemma singular_value_nearby M M' r n sigma sigma' :
  spectral_norm_le rows columns (fun ij => M ij - M' ij) r ->
  singular_value M n sigma -> singular_value M' n sigma' -> sigma <= sigma' + r.
Proof.
  intros Hnear Hsigma Hsigma'. apply (singular_value_le _ _ _ _ Hsigma).
  - apply Rplus_le_le_0_compat; [eapply singular_value_nonneg, Hsigma'|apply Hnear].
  - intros s _ Hs. enough (s - r <= sigma') by lra.
    eauto using singular_value_ge, stretches_nearby.
Qed.

Theorem singular_value_distance M M' r n sigma sigma' :
  spectral_norm_le rows columns (fun ij => M ij - M' ij) r ->
  singular_value M n sigma -> singular_value M' n sigma' -> Rabs (sigma - sigma') <= r.
Proof.
  intros Hnear Hsigma Hsigma'.
  pose proof (singular_value_nearby _ _ _ _ _ _ Hnear Hsigma Hsigma').
  apply spectral_distance_sym in Hnear.
  pose proof (singular_value_nearby _ _ _ _ _ _ Hnear Hsigma' Hsigma). apply Rabs_le. lra.
Qed.

Theorem singular_value_of_product M m P S n sigma :
  (forall i j, In i rows -> In j columns -> M (i, j) = dot (seq 0 m) (P i) (S j)) ->
  (m < n)%nat -> singular_value M n sigma -> sigma = 0.
Proof.
  intros Hfactors Hfew Hsigma. apply Rle_antisym; [|eapply singular_value_nonneg, Hsigma].
  apply (singular_value_le _ _ _ _ Hsigma); [lra|]. intros s _ [Y HY].
  destruct (too_many_vectors n (seq 0 m) (fun k l => dot columns (fun j => S j l) (Y k)))
    as (c & [Hpos Hstretch]%HY & Hkilled); [now rewrite seq_length|].
  rewrite (norm_ext rows _ (fun _ => 0)), norm_zero in Hstretch; [nra|]. intros i Hi.
  transitivity (sum (seq 0 m) (fun l => P i l * dot columns (fun j => S j l) (combination n c Y))).
  - unfold dot. rewrite sum_weighted_swap. apply sum_ext. intros j Hj.
    rewrite Hfactors by assumption. unfold dot. rewrite <- sum_scale_r.
    apply sum_ext. intros. ring.
  - apply sum_zero. intros l Hl. rewrite dot_combination_r. apply Rmult_eq_0_compat_l, Hkilled, Hl.
Qed.
End SingularValues.

Theorem weyl : weyl_statement.
Proof.
  intros I J rows columns M n Hn. split; [now apply singular_value_exists|].
  split; [apply singular_value_ordered|].
  intros E r sigma sigma' HE Hsigma Hsigma'.
  eapply singular_value_distance; [|eassumption..].
  eapply spectral_norm_le_ext; [|exact HE]. intros. simpl. ring.
Qed.
