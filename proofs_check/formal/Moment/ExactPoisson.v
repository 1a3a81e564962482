(** An exact solution (p*, G* ) of Poisson's equation lies near any approximate one.

    If R's absolute row sums are at most ϱ < 1, then y = e + Ry bounds y by ‖e‖/(1 − ϱ). So I − R
    has an inverse N, and (pN, GN) is exact. By the minimum principle, p* is a stationary law. *)
From Spectral Require Export Variance.Poisson Moment.Shape.

Lemma finite_choice {Y} (related : nat -> Y -> Prop) (default : Y) n :
  (forall j, exists y, related j y) -> exists f, forall j, (j < n)%nat -> related j (f j).
Proof.
  intros Hexists. induction n as [|n [f Hf]]; [exists (fun _ => default); lia|].
  destruct (Hexists n) as [y Hy]. exists (fun j => if Nat.eqb j n then y else f j).
  intros j Hj. destruct (Nat.eqb_spec j n) as [->|]; [assumption|apply Hf; lia].
Qed.

Lemma dot_le_l1 {I} (indices : list I) x y c :
  (forall i, In i indices -> Rabs (y i) <= c) -> Rabs (dot indices x y) <= l1_norm indices x * c.
Proof.
  intros Hy. eapply Rle_trans; [apply sum_abs|]. unfold l1_norm. rewrite <- sum_scale_r.
  apply sum_le. intros. rewrite Rabs_mult. apply Rmult_le_compat_l; auto using Rabs_pos.
Qed.

Section Automaton.
Variables (a : automaton) (Ha : probabilistic a).
Notation Q := (states a).
Let Hstates : Q <> [] := distribution_nonempty _ _ (initial_distribution a Ha).

Lemma dot_unit x j : In j Q -> dot Q x (fun i => indicator (j = i)) = x j.
Proof. intros Hj%in_range. rewrite dot_comm. now apply sum_indicator_eq. Qed.

Section Inverse.
Variables (M : matrix) (varrho : R).
Hypotheses (Hsmall : varrho < 1) (Hrows : forall i, In i Q -> l1_norm Q (M i) <= varrho).

Lemma fixed_point_bounded y c : (forall i, In i Q -> Rabs (y i - mat_vec a M y i) <= c) ->
  forall i, In i Q -> Rabs (mat_vec a M y i) <= c * (varrho / (1 - varrho)).
Proof.
  intros Hy. destruct (exists_min Q (fun i => - Rabs (y i)) Hstates) as (top & Htop & Hlargest).
  assert (Hmoved : forall i, In i Q -> Rabs (mat_vec a M y i) <= varrho * Rabs (y top)).
  { intros i Hi. eapply Rle_trans; [|apply Rmult_le_compat_r; [apply Rabs_pos|now apply (Hrows i)]].
    apply dot_le_l1. intros j Hj%Hlargest. lra. }
  assert (Hvarrho : 0 <= varrho).
  { eapply Rle_trans; [|now apply (Hrows top)]. apply sum_nonneg. intros. apply Rabs_pos. }
  intros i Hi. apply (Rle_trans _ _ _ (Hmoved i Hi)), (Rmult_le_reg_r (1 - varrho)); [lra|].
  replace (c * _ * _) with (c * varrho) by (field; lra).
  pose proof (Rabs_triang_inv (y top) (mat_vec a M y top)).
  specialize (Hy top Htop). specialize (Hmoved top Htop). nra.
Qed.

Lemma fixed_point_exists e : exists y, forall i, In i Q -> y i - mat_vec a M y i = e i.
Proof.
  set (column k i := indicator (i = k) - M i k).
  assert (Hcombination : forall c i, In i Q ->
                         combination (length Q) c column i = c i - mat_vec a M c i).
  { intros c i Hi. unfold states at 1. rewrite seq_length. change (combination _ _ _ _) with
      (dot Q c (fun k => indicator (i = k) - M i k)). now rewrite dot_sub_r, dot_unit, dot_comm. }
  destruct (independent_vectors_span Q column) with (w := e) as [y Hy].
  - intros c Hzero k Hk. unfold states in Hk. rewrite seq_length in Hk. apply in_range in Hk.
    assert (Hfixed : forall i, In i Q -> c i - mat_vec a M c i = 0)
      by (intros; rewrite <- Hcombination; auto).
    assert (Hk0 : Rabs (mat_vec a M c k) <= 0 * (varrho / (1 - varrho))).
    { apply fixed_point_bounded; [|assumption]. intros. rewrite Hfixed, Rabs_R0; auto with real. }
    specialize (Hfixed k Hk). revert Hk0. unfold Rabs. destruct (Rcase_abs _); lra.
  - exists y. intros. rewrite <- Hcombination; auto.
Qed.
End Inverse.

Theorem exact_solution_near p G varrho : varrho < 1 ->
  (forall i, In i Q -> l1_norm Q (residual_matrix a p G i) <= varrho) ->
  exists p' G', solves_poisson a p' G' /\ forall i j, In j Q ->
    Rabs (p' j - p j) <= l1_norm Q p * (varrho / (1 - varrho)) /\
    Rabs (G' i j - G i j) <= l1_norm Q (G i) * (varrho / (1 - varrho)).
Proof.
  intros Hsmall Hrows. set (M := residual_matrix a p G) in *.
  destruct (finite_choice _ (fun _ => 0) (nstates a)
              (fun j => fixed_point_exists M varrho Hsmall Hrows (fun i => indicator (j = i))))
    as [N HN].
  assert (Hnear : forall x j, In j Q ->
                  Rabs (dot Q x (N j) - x j) <= l1_norm Q x * (varrho / (1 - varrho))).
  { intros x j Hj. rewrite <- (dot_unit x j Hj), <- dot_sub_r. apply in_range in Hj.
    apply dot_le_l1. intros i Hi. rewrite <- (HN j Hj i Hi), <- (Rmult_1_l (_ / _)).
    replace (N j i - _) with (mat_vec a M (N j) i) by ring. apply fixed_point_bounded; auto.
    intros k Hk. rewrite HN, Rabs_pos_eq by (assumption || apply indicator_range).
    apply indicator_range. }
  exists (fun j => dot Q p (N j)), (fun i j => mat_vec a G (N j) i). split.
  - intros i j Hi Hj%in_range. unfold residual_matrix.
    rewrite (indicator_iff (i = j) (j = i)), <- (HN j Hj i Hi) by easy. unfold M.
    rewrite residual_mat_vec by assumption. unfold mat_vec. ring.
  - intros i j Hj. split; now apply Hnear.
Qed.

(** * What an exact solution gives *)

Variables (p : vector) (G : matrix) (Hexact : solves_poisson a p G).
Notation A := (mat_vec a (kernel a)).

Lemma exact_residual y i : In i Q -> mat_vec a (residual_matrix a p G) y i = 0.
Proof. intros Hi. apply sum_zero. intros j Hj. rewrite Hexact by assumption. ring. Qed.

Lemma exact_identity y i : In i Q -> mat_vec a G y i - A (mat_vec a G y) i = y i - dot Q p y.
Proof.
  intros Hi. pose proof (residual_mat_vec a p G y i Hi) as H.
  rewrite exact_residual, final_one in H by assumption. lra.
Qed.

Lemma minimum_principle y : exists i, In i Q /\ y i <= A y i.
Proof.
  destruct (exists_min Q y Hstates) as (i & Hi & Hleast). exists i. split; [assumption|].
  now apply (mean_ge_const _ _ (kernel_distribution a Ha i Hi)).
Qed.

Theorem exact_distribution : distribution Q p.
Proof.
  assert (Habove : forall y, exists i, y i <= dot Q p y).
  { intros y. destruct (minimum_principle (mat_vec a G y)) as (i & Hi & Hleast).
    exists i. pose proof (exact_identity y i Hi). lra. }
  split.
  - intros j Hj. destruct (Habove (fun i => indicator (j = i))) as [i Hi].
    rewrite dot_unit in Hi by assumption. pose proof (indicator_range (j = i)). lra.
  - destruct (Habove (fun _ => 1)) as [_ Hlow], (Habove (fun _ => -1)) as [_ Hhigh].
    unfold dot in *. rewrite sum_scale_r in *. lra.
Qed.

Theorem exact_stationary y : dot Q p (A y) = dot Q p y.
Proof.
  set (v i := y i - A y i).
  enough (Hzero : dot Q p v = 0) by (unfold v in Hzero; rewrite dot_sub_r in Hzero; lra).
  assert (Hsub : forall x x' i, A (fun j => x j - x' j) i = A x i - A x' i)
    by (intros; apply (dot_sub_r Q)).
  destruct (minimum_principle (fun i => y i - mat_vec a G v i)) as (i & Hi & Hlow),
           (minimum_principle (fun i => mat_vec a G v i - y i)) as (j & Hj & Hhigh).
  rewrite Hsub in Hlow, Hhigh. apply (exact_identity v) in Hi, Hj.
  change (v i) with (y i - A y i) in Hi. change (v j) with (y j - A y j) in Hj. lra.
Qed.
End Automaton.
