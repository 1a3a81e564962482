(** The Euclidean norm: Cauchy–Schwarz, the triangle inequality, Jensen's inequality for a norm,
    and that the Frobenius norm bounds the spectral norm. *)
From Spectral Require Export Probability.Mean.

Section Euclidean.
Context {I : Type} (indices : list I).
Implicit Types x y z : I -> R.
Notation dot := (dot indices).
Notation norm := (norm indices).

Lemma dot_ext x x' y y' :
  (forall i, In i indices -> x i = x' i) -> (forall i, In i indices -> y i = y' i) ->
  dot x y = dot x' y'.
Proof. intros Hx Hy. apply sum_ext. intros. now rewrite Hx, Hy. Qed.

Lemma dot_comm x y : dot x y = dot y x.
Proof. apply sum_ext. intros. ring. Qed.

Lemma dot_add_r x y z : dot x (fun i => y i + z i) = dot x y + dot x z.
Proof. apply mean_add. Qed.

Lemma dot_sub_r x y z : dot x (fun i => y i - z i) = dot x y - dot x z.
Proof. apply mean_sub. Qed.

Lemma dot_scale_r x c y : dot x (fun i => c * y i) = c * dot x y.
Proof. apply mean_scale_l. Qed.

Lemma dot_self_nonneg x : 0 <= dot x x.
Proof. apply sum_nonneg. intros. apply Rle_0_sqr. Qed.

Lemma dot_expand x y s t :
  dot (fun i => s * x i + t * y i) (fun i => s * x i + t * y i)
  = s * s * dot x x + 2 * s * t * dot x y + t * t * dot y y.
Proof. unfold Spec.dot. rewrite <- !sum_scale_l, <- !sum_add. apply sum_ext. intros. ring. Qed.

Lemma norm_nonneg x : 0 <= norm x.
Proof. apply sqrt_pos. Qed.

Lemma norm_square x : norm x * norm x = dot x x.
Proof. apply sqrt_sqrt, dot_self_nonneg. Qed.

Lemma norm_ext x y : (forall i, In i indices -> x i = y i) -> norm x = norm y.
Proof. intros Heq. unfold Spec.norm. f_equal. now apply dot_ext. Qed.

Lemma norm_zero : norm (fun _ => 0) = 0.
Proof. unfold Spec.norm, Spec.dot. rewrite sum_zero by (intros; ring). apply sqrt_0. Qed.

Lemma norm_le_square x r : 0 <= r -> dot x x <= r * r -> norm x <= r.
Proof. intros Hr Hsquare. rewrite <- (sqrt_square r Hr). now apply sqrt_le_1_alt. Qed.

Lemma norm_le_entrywise x y : (forall i, In i indices -> Rabs (x i) <= y i) -> norm x <= norm y.
Proof.
  intros Hle. apply sqrt_le_1_alt, sum_le. intros i Hi%Hle.
  apply Rsqr_le_abs_1, (Rle_trans _ _ _ Hi), Rle_abs.
Qed.

Lemma norm_scale c x : norm (fun i => c * x i) = Rabs c * norm x.
Proof.
  unfold Spec.norm. rewrite <- sqrt_Rsqr_abs, <- sqrt_mult_alt by apply Rle_0_sqr. f_equal.
  unfold Spec.dot, Rsqr. rewrite <- sum_scale_l. apply sum_ext. intros. ring.
Qed.

Lemma dot_square_le x y : dot x y * dot x y <= dot x x * dot y y.
Proof.
  assert (Hform : forall s t, 0 <= s * s * dot x x + 2 * s * t * dot x y + t * t * dot y y)
    by (intros; rewrite <- dot_expand; apply dot_self_nonneg).
  destruct (dot_self_nonneg x) as [Hpos|Hzero].
  - specialize (Hform (dot x y) (- dot x x)). nra.
  - pose proof (dot_self_nonneg y). specialize (Hform (dot y y + 1) (- dot x y)).
    rewrite <- Hzero in *. nra.
Qed.

Theorem cauchy_schwarz_abs x y : Rabs (dot x y) <= norm x * norm y.
Proof.
  unfold Spec.norm. rewrite <- sqrt_Rsqr_abs, <- sqrt_mult_alt by apply dot_self_nonneg.
  apply sqrt_le_1_alt, dot_square_le.
Qed.

Theorem cauchy_schwarz x y : dot x y <= norm x * norm y.
Proof. eapply Rle_trans; [apply Rle_abs|apply cauchy_schwarz_abs]. Qed.

(** The triangle inequalities take z as an equation, so that they apply to any form of it. *)
Lemma norm_add x y z : (forall i, In i indices -> z i = x i + y i) -> norm z <= norm x + norm y.
Proof.
  intros Hz. rewrite (norm_ext z (fun i => 1 * x i + 1 * y i)) by (intros; rewrite Hz; auto; ring).
  pose proof (norm_nonneg x). pose proof (norm_nonneg y). pose proof (cauchy_schwarz x y).
  apply norm_le_square; [lra|]. rewrite dot_expand, <- !norm_square. lra.
Qed.

Lemma norm_opp x : norm (fun i => - x i) = norm x.
Proof. unfold Spec.norm. f_equal. apply sum_ext. intros. ring. Qed.

Lemma norm_sub x y z : (forall i, In i indices -> z i = x i - y i) -> norm z <= norm x + norm y.
Proof. rewrite <- (norm_opp y). apply norm_add. Qed.

Lemma norm_sum {K} (terms : list K) (f : K -> I -> R) :
  norm (fun i => sum terms (fun k => f k i)) <= sum terms (fun k => norm (f k)).
Proof.
  induction terms as [|k terms IH]; simpl; [rewrite norm_zero; lra|].
  eapply Rle_trans; [|apply Rplus_le_compat_l, IH]. now apply norm_add.
Qed.

Lemma norm_mean {X} (outcomes : list X) p (f : X -> I -> R) : distribution outcomes p ->
  norm (fun i => mean outcomes p (fun o => f o i)) <= mean outcomes p (fun o => norm (f o)).
Proof.
  intros [Hp _]. eapply Rle_trans; [apply (norm_sum outcomes (fun o i => p o * f o i))|].
  apply sum_le. intros o Ho. rewrite norm_scale, Rabs_pos_eq by auto. apply Rle_refl.
Qed.

(** The mean square distance from the mean is at most that from any point. *)
Lemma vector_variance_le {X} (outcomes : list X) p (f : X -> I -> R) (c : I -> R) :
  distribution outcomes p ->
  let about centre o := dot (fun i => f o i - centre i) (fun i => f o i - centre i) in
  mean outcomes p (about (fun i => mean outcomes p (fun o => f o i))) <= mean outcomes p (about c).
Proof.
  intros Hp. unfold Spec.dot. cbv zeta. rewrite !mean_sum. apply sum_le. intros i _.
  now apply (variance_le outcomes p Hp (fun o => f o i)).
Qed.
End Euclidean.

Section Spectral.
Context {I J : Type} (rows : list I) (columns : list J).

Lemma norm_outer x y :
  norm (list_prod rows columns) (fun ij => x (fst ij) * y (snd ij)) = norm rows x * norm columns y.
Proof.
  unfold norm. rewrite <- sqrt_mult_alt by apply dot_self_nonneg. f_equal. unfold dot.
  rewrite sum_list_prod, <- sum_scale_r. apply sum_ext. intros.
  rewrite <- sum_scale_l. apply sum_ext. intros. simpl. ring.
Qed.

(** xᵀMy is the dot product of M with the matrix xyᵀ, whose norm is ‖x‖‖y‖. *)
Theorem spectral_le_frobenius M r :
  norm (list_prod rows columns) M <= r -> spectral_norm_le rows columns M r.
Proof.
  intros Hr. split; [exact (Rle_trans _ _ _ (norm_nonneg _ _) Hr)|]. intros x y.
  rewrite <- norm_outer. set (outer := fun ij => x (fst ij) * y (snd ij)).
  apply Rle_trans with (dot (list_prod rows columns) M outer).
  - right. unfold dot, outer. rewrite sum_list_prod. do 2 (apply sum_ext; intros). simpl. ring.
  - eapply Rle_trans; [apply cauchy_schwarz|]. apply Rmult_le_compat_r; auto using norm_nonneg.
Qed.

Lemma spectral_norm_le_mono M r r' :
  r <= r' -> spectral_norm_le rows columns M r -> spectral_norm_le rows columns M r'.
Proof.
  intros Hle [Hr Hform]. split; [lra|]. intros x y. eapply Rle_trans; [apply Hform|].
  apply Rmult_le_compat_r; auto using Rmult_le_pos, norm_nonneg.
Qed.
End Spectral.
