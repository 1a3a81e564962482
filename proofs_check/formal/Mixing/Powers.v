(** Σμ and (C, θ) from a few powers, in any norm in which μ is submultiplicative.

    Write k = qK + r with r < K. Then μ_k ≤ μ_K^q·μ_r. *)
From Spectral Require Export Algebra.Sums.

Section Submultiplicative.
Variable mu : nat -> R -> Prop.
Hypothesis Hnonneg : forall k c, mu k c -> 0 <= c.
Hypothesis Hweaken : forall k c d, c <= d -> mu k c -> mu k d.
Hypothesis Hzero : mu O 1.
Hypothesis Hone : mu 1%nat 1.
Hypothesis Hproduct : forall j k c d, mu j c -> mu k d -> mu (j + k)%nat (c * d).

Lemma mu_later j k c d : (j <= k)%nat -> c <= d -> mu j c -> mu k d.
Proof.
  intros Hlater Hlarger Hj. induction Hlater as [|k _ IH]; [now apply (Hweaken j c)|].
  rewrite <- (Rmult_1_l d). exact (Hproduct 1 k 1 d Hone IH).
Qed.

Lemma mu_by_blocks K b c : (1 <= K)%nat -> (forall r, (r < K)%nat -> mu r (b r)) -> mu K c ->
  forall k, mu k (c ^ (k / K) * b (k mod K)).
Proof.
  intros HK Hb Hc k. rewrite (Nat.div_mod_eq k K) at 1.
  apply Hproduct; [|apply Hb, Nat.mod_upper_bound; lia].
  rewrite Nat.mul_comm. induction (k / K)%nat; simpl; auto.
Qed.

Lemma sum_from_powers K b c : (1 <= K)%nat -> (forall r, (r < K)%nat -> mu r (b r)) ->
  mu K c -> c < 1 -> sum_mu_le mu (sum (seq 0 K) b / (1 - c)).
Proof.
  intros HK Hb Hc Hcontracts. set (bound k := c ^ (k / K) * b (k mod K)).
  assert (Hbound : forall k, mu k (bound k)) by now apply mu_by_blocks.
  exists bound. split; [assumption|]. intros n.
  assert (Hpositive : forall m, 0 <= sum (seq 0 m) (fun k => bound (n + k)%nat))
    by (intros; apply sum_nonneg; eauto).
  (* The first K + n terms are the first block and then c times the first n terms. *)
  assert (Hshift : sum (seq 0 (K + n)) bound = sum (seq 0 K) b + c * sum (seq 0 n) bound).
  { rewrite sum_range_add, <- sum_scale_l.
    f_equal; apply sum_ext; intros k Hk%in_range; unfold bound.
    - rewrite Nat.div_small, Nat.mod_small by assumption. ring.
    - replace (K + k)%nat with (k + 1 * K)%nat by lia.
      rewrite Nat.div_add, Nat.mod_add, pow_add by lia. ring. }
  rewrite Nat.add_comm, sum_range_add in Hshift. specialize (Hpositive K).
  apply (Rmult_le_reg_r (1 - c)); [lra|]. unfold Rdiv. rewrite Rmult_assoc, Rinv_l; lra.
Qed.

Lemma rate_from_powers K C theta : (1 <= K)%nat -> 1 <= C -> 0 < theta < 1 ->
  (forall r, (r < K)%nat -> mu r (C * theta ^ r)) -> mu K (theta ^ K) -> geometric mu C theta.
Proof.
  intros HK HC Htheta Hbelow Hblock. do 2 (split; [assumption|]). intros k.
  eapply Hweaken; [|exact (mu_by_blocks K _ _ HK Hbelow Hblock k)].
  rewrite (Nat.div_mod_eq k K) at 3. rewrite pow_add, pow_mult. right. ring.
Qed.

Theorem submultiplicative_few_powers : few_powers mu.
Proof. exact (Build_few_powers _ Hzero mu_later Hproduct sum_from_powers rate_from_powers). Qed.
End Submultiplicative.

Lemma sum_mu_le_weaken mu total total' :
  total <= total' -> sum_mu_le mu total -> sum_mu_le mu total'.
Proof. intros Hle (b & Hb & Hsum). exists b. eauto using Rle_trans. Qed.

Lemma geometric_sum mu C theta : geometric mu C theta -> sum_mu_le mu (C / (1 - theta)).
Proof.
  intros (HC & Htheta & Hmu). exists (fun k => C * theta ^ k). split; [assumption|]. intros n.
  set (tail k := C / (1 - theta) * theta ^ k).
  rewrite (sum_ext _ _ (fun k => tail k - tail (S k))) by (intros; unfold tail; simpl; field; lra).
  rewrite sum_telescope.
  enough (0 <= tail n) by (unfold tail at 1; simpl; lra).
  apply Rmult_le_pos; [apply Rle_mult_inv_pos|apply pow_le]; lra.
Qed.

(** Lemma 2's constant is at least 1 + Σ Cθ^k. *)
Lemma geometric_eta mu C theta :
  geometric mu C theta -> 1 + C / (1 - theta) <= C / (theta * (1 - theta)).
Proof.
  intros (HC & Htheta & _).
  replace (C / (theta * (1 - theta))) with (1 + C / (1 - theta) + (C - theta) / theta)
    by (field; lra).
  assert (0 <= (C - theta) / theta) by (apply Rle_mult_inv_pos; lra). lra.
Qed.
