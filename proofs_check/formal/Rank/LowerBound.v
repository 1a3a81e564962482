(** How a certificate bounds σ_n from below.

    If XHYᵀ stretches a space, then H stretches its image under Yᵀ. A diagonal matrix stretches the
    whole space by its least entry, and Weyl's inequality allows for the other entries. *)
From Spectral Require Export Rank.Weyl.

Section Compression.
Context {I J : Type} (rows : list I) (columns : list J) (n : nat).
Variables (X : nat * I -> R) (H : I * J -> R) (Y : nat * J -> R) (x y : R).
Notation range := (seq 0 n).
Hypotheses (HX : spectral_norm_le range rows X x) (HY : spectral_norm_le range columns Y y).

Let lift (z : vector) : J -> R := combination n z (fun l j => Y (l, j)).

Lemma times_compressed z k :
  times range (compressed rows columns X H Y) z k = times rows X (times columns H (lift z)) k.
Proof.
  symmetry. etransitivity.
  { apply mean_ext. intros i _. apply (dot_combination_r columns (fun j => H (i, j))). }
  rewrite mean_sum. apply sum_ext. intros. unfold compressed.
  rewrite <- sum_scale_r. apply sum_ext. intros. unfold times, dot. simpl. ring.
Qed.

Lemma norm_lift z : norm columns (lift z) <= y * norm range z.
Proof.
  eapply Rle_trans; [|apply (norm_times_le columns), spectral_norm_le_transpose, HY].
  right. apply norm_ext. intros. apply sum_ext. intros. apply Rmult_comm.
Qed.

(** If XHYᵀ stretches z by s, then Yᵀz is not zero, and H stretches it by s/(xy). *)
Lemma lift_stretched s z : 0 < s -> 0 < norm range z ->
  s * norm range z <= norm range (times range (compressed rows columns X H Y) z) ->
  0 < x * y /\ 0 < norm columns (lift z) /\
  s / (x * y) * norm columns (lift z) <= norm rows (times columns H (lift z)).
Proof.
  intros Hs Hz Hstretch.
  rewrite (norm_ext _ _ _ (fun k _ => times_compressed z k)) in Hstretch.
  pose proof (Rle_trans _ _ _ Hstretch (norm_times_le _ _ _ _ _ HX)) as Himage.
  pose proof (norm_lift z) as Hlift.
  pose proof (norm_times_le _ _ H _ (lift z) (spectral_le_frobenius rows columns H _ (Rle_refl _)))
    as Hfinite.
  pose proof (norm_nonneg columns (lift z)) as Hsign. pose proof (proj1 HX) as Hx_sign.
  clear Hstretch. set (image := norm rows _) in *. set (size := norm columns _) in *.
  pose proof (Rmult_lt_0_compat _ _ Hs Hz) as Hpositive.
  assert (Himage_pos : 0 < image) by nra.
  assert (Hsize : 0 < size) by (destruct Hsign as [|Hzero]; [|rewrite <- Hzero in Hfinite]; lra).
  assert (Hx : 0 < x) by nra. assert (Hy : 0 < y) by nra.
  assert (Hxy : 0 < x * y) by now apply Rmult_lt_0_compat.
  repeat split; [assumption..|]. apply (Rmult_le_reg_l (x * y)); [assumption|].
  replace (x * y * (s / (x * y) * size)) with (s * size) by (field; lra). nra.
Qed.

Theorem singular_value_compressed core sigma : (1 <= n)%nat ->
  singular_value range range (compressed rows columns X H Y) n core ->
  singular_value rows columns H n sigma -> core <= sigma * (x * y).
Proof.
  intros Hn Hcore Hsigma. apply (singular_value_le _ _ _ _ _ _ Hcore).
  { apply Rmult_le_pos; [eapply singular_value_nonneg, Hsigma|].
    apply Rmult_le_pos; [apply HX|apply HY]. }
  intros s Hs [Z HZ].
  pose proof (fun c Hc => lift_stretched s _ Hs (proj1 (HZ c Hc)) (proj2 (HZ c Hc))) as Hlifted.
  destruct (Hlifted (fun _ => 1)) as [Hxy _]; [exists O; split; [lia|lra]|].
  replace s with (s / (x * y) * (x * y)) by (field; split; nra).
  apply Rmult_le_compat_r; [lra|]. apply (singular_value_ge _ _ _ _ _ _ Hsigma).
  exists (fun k => lift (Z k)). intros c [_ Hc]%Hlifted. cbv zeta.
  assert (Hlinear : forall j, combination n c (fun k => lift (Z k)) j = lift (combination n c Z) j)
    by apply combination_combination.
  rewrite (norm_ext _ _ _ (fun j _ => Hlinear j)).
  rewrite (norm_ext rows _ (times columns H (lift (combination n c Z)))); [assumption|].
  intros. apply sum_ext. intros. now rewrite Hlinear.
Qed.
End Compression.

Section Square.
Variable n : nat.
Notation range := (seq 0 n).

Lemma stretches_diagonal (diagonal : vector) d :
  0 <= d -> (forall k, In k range -> d <= Rabs (diagonal k)) ->
  stretches range range (fun kl => indicator (fst kl = snd kl) * diagonal (fst kl)) n d.
Proof.
  intros Hd Hleast. exists (fun k j => indicator (j = k)). intros c (k & Hk & Hck) y.
  assert (Hy : forall j, In j range -> y j = c j).
  { intros j Hj%in_range. rewrite <- (sum_indicator_eq n j c Hj). apply sum_ext. intros. ring. }
  split.
  - rewrite (norm_ext _ _ _ Hy). apply sqrt_lt_R0, Rlt_le_trans with (c k * c k); [nra|].
    apply (term_le_sum range (fun j => c j * c j)); [intros; nra|now apply in_range].
  - rewrite <- (Rabs_pos_eq d Hd), <- norm_scale. apply sqrt_le_1_alt, sum_le. intros j Hj.
    replace (times _ _ y j) with (diagonal j * y j).
    + apply Rsqr_le_abs_1. rewrite !Rabs_mult, (Rabs_pos_eq d Hd).
      apply Rmult_le_compat_r; auto using Rabs_pos.
    + rewrite <- (sum_indicator_eq n j (fun l => diagonal j * y l)) by now apply in_range.
      apply sum_ext. intros. simpl. ring.
Qed.

Theorem singular_value_diagonal P d r sigma :
  (forall k, In k range -> d <= Rabs (P (k, k))) ->
  spectral_norm_le range range (fun kl => indicator (fst kl <> snd kl) * P kl) r ->
  singular_value range range P n sigma -> d - r <= sigma.
Proof.
  intros Hleast Hrest Hsigma. destruct (Rle_lt_dec 0 d) as [Hd|Hd].
  - apply (singular_value_ge _ _ _ _ _ _ Hsigma).
    eapply stretches_nearby; [|apply (stretches_diagonal (fun k => P (k, k)) d Hd Hleast)].
    apply spectral_distance_sym. eapply spectral_norm_le_ext; [|exact Hrest].
    intros k l _ _. simpl. case_indicator (k = l); case_indicator (k <> l); subst; tauto || ring.
  - apply singular_value_nonneg in Hsigma. destruct Hrest. lra.
Qed.

(** ‖Xᵀc‖² = Σ c_k·c_l·(XXᵀ)_kl, and 2|c_k·c_l| ≤ c_k² + c_l². *)
Theorem spectral_norm_le_gram {I} (columns : list I) X x : 0 <= x ->
  (forall k, In k range ->
     sum range (fun l => Rabs (sum columns (fun i => X (k, i) * X (l, i)))) <= x * x) ->
  spectral_norm_le range columns X x.
Proof.
  intros Hx Hrows. set (row k i := X (k, i)). set (gram k l := dot columns (row k) (row l)).
  apply spectral_norm_le_ext with (fun ki => row (fst ki) (snd ki)); [reflexivity|].
  apply (spectral_norm_le_transpose columns range (fun ik => row (snd ik) (fst ik))).
  apply spectral_norm_le_times; [assumption|]. intros c.
  rewrite (norm_ext _ _ (combination n c row)) by (intros; apply sum_ext; intros; apply Rmult_comm).
  apply norm_le_square; [auto using Rmult_le_pos, norm_nonneg|]. rewrite dot_combinations.
  set (half k l := c k * c k * Rabs (gram k l) / 2).
  apply Rle_trans with (sum range (fun k => sum range (half k) + sum range (fun l => half l k))).
  - apply sum_le. intros k _. rewrite <- sum_scale_l, <- sum_add. apply sum_le. intros l _.
    unfold half, gram. rewrite (dot_comm _ (row l)). set (entry := dot _ _ _).
    pose proof (Rle_0_sqr (c k - c l)). pose proof (Rle_0_sqr (c k + c l)).
    unfold Rsqr, Rabs in *. destruct Rcase_abs; nra.
  - rewrite sum_add, (sum_swap range range (fun k l => half l k)), <- sum_add.
    replace (x * _ * _) with (norm range c * norm range c * (x * x)) by ring.
    rewrite norm_square. unfold dot. rewrite <- sum_scale_r. apply sum_le. intros k Hk.
    unfold half, Rdiv. rewrite sum_scale_r, sum_scale_l.
    pose proof (Rmult_le_compat_l (c k * c k) _ _ (Rle_0_sqr _) (Hrows k Hk)).
    unfold gram, dot, row. lra.
Qed.
End Square.

Theorem compression : compression_statement.
Proof.
  intros n Hn. split; [|split].
  - intros. eapply singular_value_compressed; eassumption.
  - apply singular_value_diagonal.
  - intros I. apply spectral_norm_le_gram.
Qed.
