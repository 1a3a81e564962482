(** Linear combinations, and that more than n vectors with n coordinates are dependent.

    The proof is Gaussian elimination: the last vector is either zero, or clears one coordinate of
    all the others. *)
From Coq Require Import Classical_Prop.
From Spectral Require Export Algebra.Norms.

Lemma dot_combination_r {J} (indices : list J) x n c Y :
  dot indices x (combination n c Y) = sum (seq 0 n) (fun k => c k * dot indices x (Y k)).
Proof.
  unfold dot, combination. rewrite sum_weighted_swap. apply sum_ext. intros.
  rewrite <- sum_scale_l. apply sum_ext. intros. ring.
Qed.

Lemma dot_combinations {J} (indices : list J) m c X n d Y :
  dot indices (combination m c X) (combination n d Y)
  = sum (seq 0 n) (fun l => d l * sum (seq 0 m) (fun k => c k * dot indices (Y l) (X k))).
Proof.
  rewrite dot_combination_r. apply sum_ext. intros. now rewrite dot_comm, dot_combination_r.
Qed.

Lemma combination_combination {J} m c n D (Y : nat -> J -> R) j :
  combination m c (fun k => combination n (D k) Y) j = combination n (combination m c D) Y j.
Proof.
  unfold combination. rewrite sum_weighted_swap. apply sum_ext. intros.
  rewrite <- sum_scale_r. apply sum_ext. intros. ring.
Qed.

Lemma sum_indicator_eq n i f :
  (i < n)%nat -> sum (seq 0 n) (fun k => indicator (i = k) * f k) = f i.
Proof.
  intros Hi%in_range. rewrite (sum_single _ _ i); auto using seq_NoDup.
  - rewrite indicator_true by reflexivity. ring.
  - intros. rewrite indicator_false by congruence. ring.
Qed.

Lemma sum_incl_le {X} (part : list X) f : NoDup part ->
  forall whole, incl part whole -> (forall x, 0 <= f x) -> sum part f <= sum whole f.
Proof.
  induction 1 as [|x part Hnew _ IH]; intros whole Hincl Hpos; [now apply sum_nonneg|].
  apply incl_cons_inv in Hincl as [(before & after & ->)%in_split Hincl].
  enough (sum part f <= sum (before ++ after) f) by (rewrite sum_app in *; simpl; lra).
  apply IH; [|assumption]. intros y Hy. destruct (in_elt_inv _ _ _ _ (Hincl y Hy)); congruence.
Qed.

Theorem too_many_vectors {J} n : forall (coordinates : list J) Y, (length coordinates < n)%nat ->
  exists c, nontrivial n c /\ forall j, In j coordinates -> combination n c Y j = 0.
Proof.
  induction n as [|n IH]; intros coordinates Y Hfew; [lia|].
  destruct (classic (exists j, In j coordinates /\ Y n j <> 0)) as [(pivot & Hin & Hpivot)|Hzero].
  - apply in_split in Hin as (before & after & ->).
    set (ratio k := Y k pivot / Y n pivot).
    destruct (IH (before ++ after) (fun k j => Y k j - ratio k * Y n j))
      as (c & (k & Hk & Hck) & Hsolves); [rewrite app_length in *; simpl in Hfew; lia|].
    exists (fun k => if (k <? n)%nat then c k else - dot (seq 0 n) c ratio). split.
    + exists k. rewrite (proj2 (Nat.ltb_lt k n) Hk). auto.
    + intros j Hj. transitivity (combination n c (fun k j => Y k j - ratio k * Y n j) j).
      * unfold combination, dot. rewrite sum_range_last, Nat.ltb_irrefl.
        rewrite <- sum_opp, <- sum_scale_r, <- sum_add. apply sum_ext.
        intros l ->%in_range%Nat.ltb_lt. ring.
      * apply in_elt_inv in Hj as [->|Hj]; [|now apply Hsolves].
        apply sum_zero. intros. unfold ratio. now field.
  - exists (fun k => indicator (n = k)). split.
    + exists n. rewrite indicator_true by reflexivity. split; [lia|lra].
    + intros j Hj. unfold combination. rewrite sum_indicator_eq by lia.
      apply NNPP. eauto.
Qed.
