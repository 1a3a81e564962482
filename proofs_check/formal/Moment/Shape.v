(** [project.moment.shape]: a norm ‖SX‖ that bounds the spectral norm, and the test by row sums.

    xᵀXy is the product of X with w = x ⊗ y, and the form Y vanishes on such w. The rows of S are
    independent, so w = Sᵀω, and then ‖ω‖² ≤ wᵀ(I + Y)w = ‖x‖²‖y‖². *)
From Coq Require Import Classical_Prop.
From Spectral Require Export Rank.Combinations.

(** As many independent vectors as there are coordinates span the space. *)
Lemma independent_vectors_span {J} (coordinates : list J) (Y : nat -> J -> R) :
  let d := length coordinates in
  (forall c, (forall j, In j coordinates -> combination d c Y j = 0) ->
             forall k, (k < d)%nat -> c k = 0) ->
  forall w, exists c, forall j, In j coordinates -> combination d c Y j = w j.
Proof.
  intros d Hindependent w.
  destruct (too_many_vectors (S d) coordinates (fun k => if Nat.eqb k d then w else Y k) (le_n _))
    as (c & (k & Hk & Hnonzero) & Hc).
  assert (Hsplit : forall j, In j coordinates -> combination d c Y j = - c d * w j).
  { intros j Hj%Hc. unfold combination in *. rewrite sum_range_last, Nat.eqb_refl in Hj.
    rewrite (sum_ext _ _ (fun l => c l * Y l j)) in Hj; [lra|].
    intros l Hl%in_range. destruct (Nat.eqb_spec l d); [lia|reflexivity]. }
  assert (Hlast : c d <> 0).
  { intros Hzero. destruct (Nat.eq_dec k d); [congruence|]. apply Hnonzero, Hindependent; [|lia].
    intros j Hj. rewrite Hsplit, Hzero by assumption. ring. }
  exists (fun l => - / c d * c l). intros j Hj%Hsplit.
  replace (w j) with (- / c d * combination d c Y j) by (rewrite Hj; now field).
  unfold combination. rewrite <- sum_scale_l. apply sum_ext. intros. ring.
Qed.

(** * Row sums *)

Lemma quadratic_sum {I} (indices : list I) M x :
  quadratic indices M x = sum indices (fun i => sum indices (fun j => M i j * x i * x j)).
Proof. apply sum_ext. intros. unfold dot. rewrite <- sum_scale_l. apply sum_ext. intros. ring. Qed.

(** For any matrix, by the row sums of its symmetric part. *)
Lemma quadratic_le_row_sums {I} (indices : list I) M x :
  quadratic indices M x
  <= sum indices (fun i => sum indices (fun j => Rabs (M i j + M j i)) / 2 * x i ^ 2).
Proof.
  set (total (f : I -> I -> R) := sum indices (fun i => sum indices (f i))).
  assert (Hdouble : forall f, 2 * total f = total (fun i j => f i j + f j i)).
  { intros f. unfold total. rewrite double. rewrite sum_swap at 2. rewrite <- sum_add.
    apply sum_ext. intros. now rewrite sum_add. }
  rewrite quadratic_sum.
  apply Rle_trans with (total (fun i j => Rabs (M i j + M j i) * (x i ^ 2 / 2))).
  - apply (Rmult_le_reg_l 2); [lra|].
    change (sum indices _) with (total (fun i j => M i j * x i * x j)). rewrite 2 Hdouble.
    apply sum_le. intros i _. apply sum_le. intros j _. rewrite (Rplus_comm (M j i)).
    pose proof (pow2_ge_0 (x i - x j)). pose proof (pow2_ge_0 (x i + x j)).
    unfold Rabs. destruct (Rcase_abs _); nra.
  - right. apply sum_ext. intros. rewrite sum_scale_r. lra.
Qed.

(** * The shape *)

Definition outer {I J} (x : I -> R) (y : J -> R) (ij : I * J) : R := x (fst ij) * y (snd ij).

Lemma vanishes_on_outer {I J} (rows : list I) (columns : list J) Y x y :
  (forall u v u' v', In (u, v) (list_prod rows columns) -> In (u', v') (list_prod rows columns) ->
     Y (u, v) (u', v') = - Y (u, v') (u', v)) ->
  quadratic (list_prod rows columns) Y (outer x y) = 0.
Proof.
  intros HY. rewrite quadratic_sum, sum_list_prod. apply sum_zero. intros u Hu.
  erewrite sum_ext by (intros; apply sum_list_prod).
  rewrite sum_swap. apply sum_zero. intros u' Hu'.
  set (total := sum columns _). enough (total = - total) by lra.
  unfold total. rewrite sum_swap at 1. rewrite <- sum_opp. apply sum_ext. intros v Hv.
  rewrite <- sum_opp. apply sum_ext. intros v' Hv'. rewrite HY by now apply in_prod.
  unfold outer. cbn. ring.
Qed.

(** The entries may be indexed in any way, which lets the checker index them by position. *)
Theorem shape_by_index {K} (indices : list K) (entry : K -> word * word) B S Y :
  map entry indices = entries B -> let d := length indices in
  (forall x y, quadratic indices Y (fun i => outer x y (entry i)) = 0) ->
  (forall x, let w := combination d x S in
     dot (seq 0 d) x x <= dot indices w w + quadratic indices Y w) ->
  forall X, spectral_norm_le (prefixes B) (suffixes B) X
              (norm (seq 0 d) (fun k => dot indices (S k) (fun i => X (entry i)))).
Proof.
  intros Hindices d Hvanishes Hdominant X. split; [apply norm_nonneg|]. intros x y.
  assert (Hbound : forall c w, (forall i, In i indices -> combination d c S i = w i) ->
                   dot (seq 0 d) c c <= dot indices w w + quadratic indices Y w).
  { intros c w Hw. apply (Rle_trans _ _ _ (Hdominant c)). right.
    f_equal; [now apply dot_ext|]. apply dot_ext; [assumption|]. intros. now apply dot_ext. }
  destruct (independent_vectors_span indices S) with (w := fun i => outer x y (entry i))
    as [omega Homega].
  { intros c Hzero%Hbound k Hk%in_range. unfold quadratic in Hzero.
    unfold dot at 2 in Hzero. rewrite 2 (sum_zero indices) in Hzero by (intros; ring).
    pose proof (term_le_sum _ (fun l => c l * c l) k (fun l _ => Rle_0_sqr (c l)) Hk).
    unfold dot in Hzero. cbv beta in *. subst d. apply Rsqr_0_uniq, Rle_antisym; [|apply Rle_0_sqr].
    unfold Rsqr. lra. }
  apply Rle_trans with (dot (seq 0 d) (fun k => dot indices (S k) (fun i => X (entry i))) omega).
  - right. transitivity (dot indices (fun i => X (entry i)) (combination d omega S)).
    + rewrite (dot_ext _ _ _ _ _ (fun _ _ => eq_refl) Homega). unfold dot.
      rewrite <- (sum_map entry indices (fun uv => X uv * outer x y uv)), Hindices.
      unfold entries. rewrite sum_list_prod. do 2 (apply sum_ext; intros). unfold outer. cbn. ring.
    + rewrite dot_combination_r. apply sum_ext. intros. rewrite dot_comm. ring.
  - eapply Rle_trans; [apply cauchy_schwarz|]. apply Rmult_le_compat_l; [apply norm_nonneg|].
    rewrite <- norm_outer. apply sqrt_le_1_alt, (Rle_trans _ _ _ (Hbound _ _ Homega)).
    fold (entries B). rewrite Hvanishes, Rplus_0_r, <- Hindices. unfold dot. rewrite sum_map.
    apply Rle_refl.
Qed.

Lemma norm_by_position {I} (indices : list I) default x :
  norm (seq 0 (length indices)) (fun k => x (nth k indices default)) = norm indices x.
Proof.
  unfold norm, dot. f_equal. induction indices as [|i rest IH]; [reflexivity|].
  cbn [length]. rewrite sum_range_first. cbn. now rewrite IH.
Qed.

Theorem shape : shape_statement.
Proof.
  intros B d. split.
  - intros S Y HY Hdominant X. apply (shape_by_index (entries B) (fun uv => uv) B S Y (map_id _));
      [|assumption]. intros x y. now apply vanishes_on_outer.
  - intros Hdistinct X. apply spectral_le_frobenius. fold (entries B).
    rewrite <- (norm_by_position (entries B) ([], [])).
    right. apply norm_ext. intros k Hk%in_range. unfold shaped, dot.
    rewrite (sum_single _ _ (nth k (entries B) ([], []))); auto using nth_In.
    + rewrite indicator_true by reflexivity. symmetry. apply Rmult_1_l.
    + intros uv _ Hother. rewrite indicator_false by auto. ring.
Qed.
