(** Dobrushin's formula for μ_k, its bounds from powers that are rounded down, and the distance of
    a law from the stationary one.

    Two rows of A^k are 2(1 − overlap) apart in ℓ₁. So A^k maps a column of signs to one whose range
    has at most that width, and only the width counts against a row that sums to 0. *)
From Spectral Require Export Mixing.Cone.

Lemma exists_larger_nat x : exists n, x < INR n.
Proof.
  exists (Z.to_nat (up x)). apply (Rlt_le_trans _ _ _ (proj1 (archimed x))).
  rewrite INR_IZR_INZ. apply IZR_le. lia.
Qed.

Section Probabilistic.
Variables (a : automaton) (Ha : probabilistic a).
Notation Q := (states a).
Let unit_row (i j : nat) : R := if Nat.eqb i j then 1 else 0.

Lemma dot_unit_row i y : In i Q -> dot Q (unit_row i) y = y i.
Proof.
  intros Hi. unfold dot, unit_row. rewrite (sum_single Q _ i (seq_NoDup _ _) Hi).
  - rewrite Nat.eqb_refl. ring.
  - intros j _ Hother. destruct (Nat.eqb_spec i j); [congruence|ring].
Qed.

Lemma unit_row_distribution i : In i Q -> distribution Q (unit_row i).
Proof.
  intros Hi. split.
  - intros j _. unfold unit_row. destruct (Nat.eqb i j); lra.
  - rewrite <- (dot_unit_row i (fun _ => 1) Hi). apply sum_ext. intros. ring.
Qed.

Lemma kernel_power_distribution k i : In i Q -> distribution Q (kernel_power a k i).
Proof. intros Hi. now apply vec_power_distribution, unit_row_distribution. Qed.

Lemma dot_kernel_power k i y : In i Q -> dot Q (kernel_power a k i) y = power_vec a k y i.
Proof. intros Hi. unfold kernel_power. rewrite <- dot_power_vec. now apply dot_unit_row. Qed.

Lemma vec_power_entry x k j : In j Q -> vec_power a x k j = vec_mat a x (kernel_power a k) j.
Proof.
  intros Hj. rewrite <- (dot_unit_row j _ Hj), dot_comm, <- dot_power_vec.
  apply sum_ext. intros i Hi. now rewrite <- dot_kernel_power, dot_comm, dot_unit_row.
Qed.

Lemma rows_apart k i j : In i Q -> In j Q ->
  l1_norm Q (fun l => kernel_power a k i l - kernel_power a k j l)
  = 2 * (1 - overlap a (kernel_power a k) i j).
Proof.
  intros [_ Hi]%(kernel_power_distribution k) [_ Hj]%(kernel_power_distribution k).
  set (P := kernel_power a k) in *. unfold l1_norm, overlap.
  rewrite (sum_ext _ _ (fun l => P i l + P j l - 2 * Rmin (P i l) (P j l))).
  - rewrite sum_sub, sum_add, sum_scale_l, Hi, Hj. ring.
  - intros l _. unfold Rabs, Rmin. destruct Rcase_abs, Rle_dec; lra.
Qed.

Lemma overlap_from_mu k c i j :
  mu_le a k c -> In i Q -> In j Q -> 1 - overlap a (kernel_power a k) i j <= c.
Proof.
  intros [Hc Hmu] Hi Hj. set (nu l := 1 * unit_row i l - 1 * unit_row j l).
  assert (Hzero : sum Q nu = 0).
  { unfold nu. rewrite sum_sub, !sum_scale_l, !(fun l Hl => proj2 (unit_row_distribution l Hl));
      auto. ring. }
  assert (Hnorm : l1_norm Q nu <= 2).
  { destruct (l1_norm_attained Q nu) as (signs & Hsigns & ->). unfold nu.
    rewrite dot_difference_l, !dot_unit_row by assumption.
    pose proof (Hsigns i). pose proof (Hsigns j). lra. }
  specialize (Hmu nu Hzero).
  rewrite (l1_norm_ext _ _ (fun l => kernel_power a k i l - kernel_power a k j l)) in Hmu.
  - rewrite rows_apart in Hmu by assumption. apply (Rmult_le_compat_l c) in Hnorm; lra.
  - intros l Hl. rewrite (vec_power_entry _ _ _ Hl).
    etransitivity; [apply dot_difference_l|]. rewrite !dot_unit_row by assumption. ring.
Qed.

Lemma mu_from_overlap k c :
  (forall i j, In i Q -> In j Q -> 1 - overlap a (kernel_power a k) i j <= c) -> mu_le a k c.
Proof.
  intros Hoverlap.
  assert (Hwidth : forall y, (forall l, - 1 <= y l <= 1) ->
    exists low, forall i, In i Q -> low <= power_vec a k y i <= low + 2 * c).
  { intros y Hy. pose proof (distribution_nonempty _ _ (initial_distribution a Ha)) as Hstates.
    destruct (exists_min Q (power_vec a k y) Hstates) as (j & Hj & Hleast).
    exists (power_vec a k y j). intros i Hi. split; [now apply Hleast|].
    pose proof (dot_le_l1_norm Q (fun l => kernel_power a k i l - kernel_power a k j l) y 1
                  (fun l _ => Rabs_le _ 1 (Hy l))) as Hgap.
    rewrite rows_apart, dot_comm, dot_sub_r, !(dot_comm _ y), !dot_kernel_power in Hgap
      by assumption.
    specialize (Hoverlap i j Hi Hj). lra. }
  split.
  - destruct (Hwidth (fun _ => 0)) as [low Hlow]; [intros; lra|].
    pose proof (distribution_nonempty _ _ (initial_distribution a Ha)) as Hstates.
    destruct Q as [|i others]; [easy|]. specialize (Hlow i (or_introl eq_refl)). lra.
  - intros nu Hzero. destruct (l1_norm_attained Q (vec_power a nu k)) as (signs & Hsigns & ->).
    destruct (Hwidth signs Hsigns) as [low Hlow]. rewrite <- dot_power_vec.
    replace c with (2 * c / 2) by field. apply (dot_le_half_width _ _ _ (low + 2 * c) _ Hzero).
    intros i Hi%Hlow. lra.
Qed.

(** * Rounding down *)

Lemma overlap_rounded k M i j : below_power a k M -> In i Q -> In j Q ->
  overlap a M i j <= overlap a (kernel_power a k) i j
  <= overlap a M i j + deficit a M i + deficit a M j.
Proof.
  intros HM Hi Hj. unfold deficit, overlap.
  rewrite <- (proj2 (kernel_power_distribution k i Hi)) at 1.
  rewrite <- (proj2 (kernel_power_distribution k j Hj)), <- !sum_sub, <- !sum_add.
  split; apply sum_le; intros l Hl; pose proof (HM i l Hi Hl); pose proof (HM j l Hj Hl);
    unfold Rmin; repeat destruct Rle_dec; lra.
Qed.

Theorem probabilistic_rounded_powers : rounded_powers a.
Proof.
  split.
  - intros k c. split; [intros; now apply overlap_from_mu|apply mu_from_overlap].
  - intros M HM i j Hi Hj.
    change (kernel_power a 1 i j) with (dot Q (unit_row i) (fun l => kernel a l j)).
    rewrite dot_unit_row; auto.
  - intros j k M N P HM HN HP i l Hi Hl. destruct (HP i l Hi Hl) as [Hpositive Hrounded].
    split; [assumption|]. apply (Rle_trans _ _ _ Hrounded).
    unfold kernel_power. rewrite vec_power_add, (vec_power_entry _ _ _ Hl).
    apply sum_le. intros m Hm. apply Rmult_le_compat; (apply HM || apply HN); assumption.
  - intros k M c HM Hc. apply mu_from_overlap. intros i j Hi Hj.
    pose proof (overlap_rounded k M i j HM Hi Hj). specialize (Hc i j Hi Hj). lra.
  - intros k M c i j HM Hmu Hi Hj.
    pose proof (overlap_rounded k M i j HM Hi Hj).
    pose proof (overlap_from_mu k c i j Hmu Hi Hj). lra.
Qed.

(** * The stationary law

    p − π = Σ_{k<n} (p − pA)A^k + (p − π)A^n, and the last term is small for some n. *)
Theorem probabilistic_near_stationary : near_stationary a.
Proof.
  intros total p pi (b & Hmu & Htotal) Hp Hpi Hstationary.
  set (error j := p j - pi j). set (move j := p j - vec_mat a p (kernel a) j).
  destruct (l1_norm_attained Q error) as (signs & Hsigns & Hattained).
  assert (Hdecay : forall q k, distribution Q q ->
    dot Q (fun j => p j - q j) (power_vec a k signs) <= b k * l1_norm Q (fun j => p j - q j)).
  { intros q k Hq. rewrite dot_power_vec. eapply Rle_trans.
    - apply (dot_le_l1_norm _ _ _ 1). intros j _. apply Rabs_le, Hsigns.
    - rewrite Rmult_1_l. apply Hmu. rewrite sum_sub, (proj2 Hp), (proj2 Hq). ring. }
  set (remaining k := dot Q error (power_vec a k signs)).
  assert (Hstep : forall k, remaining k - remaining (S k) <= b k * l1_norm Q move).
  { intros k. eapply Rle_trans; [right|exact (Hdecay _ k (vec_power_distribution a Ha p 1 Hp))].
    unfold remaining. simpl. rewrite dot_mat_vec. unfold dot. rewrite <- sum_sub.
    apply sum_ext. intros j Hj.
    replace (vec_mat a error (kernel a) j) with (vec_mat a p (kernel a) j - pi j);
      [unfold error; ring|].
    rewrite <- (Hstationary j Hj). unfold vec_mat, error. rewrite <- sum_sub.
    apply sum_ext. intros. ring. }
  set (excess := l1_norm Q error - total * l1_norm Q move).
  assert (Hexcess : forall n, excess <= b n * l1_norm Q error).
  { intros n. pose proof (sum_le (seq 0 n) _ _ (fun k _ => Hstep k)) as Hsum.
    rewrite sum_telescope, sum_scale_r in Hsum.
    change (remaining O) with (dot Q error signs) in Hsum.
    pose proof (Rmult_le_compat_r _ _ _ (l1_norm_nonneg Q move) (Htotal n)).
    assert (remaining n <= b n * l1_norm Q error) by now apply Hdecay. unfold excess. lra. }
  apply Rminus_le, Rnot_lt_le. fold excess. intros Hpositive.
  destruct (exists_larger_nat (total * l1_norm Q error / excess)) as [n Hn].
  apply (Rmult_lt_compat_r excess _ _ Hpositive) in Hn. field_simplify in Hn; [|lra].
  pose proof (sum_le (seq 0 n) _ _ (fun k _ => Hexcess k)) as Hsum.
  rewrite sum_const, seq_length, sum_scale_r in Hsum.
  pose proof (Rmult_le_compat_r _ _ _ (l1_norm_nonneg Q error) (Htotal n)). lra.
Qed.
End Probabilistic.
