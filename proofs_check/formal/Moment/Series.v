(** Formal power series: they are a commutative ring, and exp turns sums into products.

    Nothing converges here. Each identity for exp holds because both sides solve F′ = f′F, which
    fixes every coefficient from the first. *)
From Coq Require Export FunctionalExtensionality.
From Spectral Require Export Algebra.Sums.

Definition series_add (f g : series) : series := fun k => f k + g k.
Definition series_opp (f : series) : series := fun k => - f k.
Definition scalar (c : R) : series := fun k => c * series_one k.
Definition derivative (f : series) : series := fun k => INR (S k) * f (S k).

Infix "⊕" := series_add (at level 50, left associativity).
Infix "⊗" := series_mul (at level 40, left associativity).

Lemma fact_pos k : 0 < INR (fact k).
Proof. apply lt_0_INR, lt_O_fact. Qed.

Lemma succ_pos k : 0 < INR (S k).
Proof. apply lt_0_INR. lia. Qed.

Lemma sum_from_one n f : sum (seq 1 n) f = sum (seq 0 n) (fun k => f (S k)).
Proof. now rewrite <- seq_shift, sum_map. Qed.

(** * The ring *)

Lemma mul_at_zero f g : (f ⊗ g) O = f O * g O.
Proof. cbn. ring. Qed.

Lemma mul_first f g k : (f ⊗ g) (S k) = f O * g (S k) + ((fun i => f (S i)) ⊗ g) k.
Proof. apply sum_range_first. Qed.

Lemma mul_last f g k : (f ⊗ g) (S k) = (f ⊗ (fun i => g (S i))) k + f (S k) * g O.
Proof.
  unfold series_mul. rewrite sum_range_last, Nat.sub_diag. f_equal.
  apply sum_ext. intros i Hi%in_range. do 2 f_equal. lia.
Qed.

Lemma mul_comm f g : f ⊗ g = g ⊗ f.
Proof.
  extensionality k. revert f. induction k as [|k IH]; intros f; [rewrite !mul_at_zero; ring|].
  rewrite mul_first, mul_last, IH. ring.
Qed.

Lemma mul_linear c f g h k : ((fun i => c * f i + g i) ⊗ h) k = c * (f ⊗ h) k + (g ⊗ h) k.
Proof. unfold series_mul. rewrite <- sum_scale_l, <- sum_add. apply sum_ext. intros. ring. Qed.

Lemma mul_assoc f g h : f ⊗ (g ⊗ h) = f ⊗ g ⊗ h.
Proof.
  extensionality k. revert f. induction k as [|k IH]; intros f; [rewrite !mul_at_zero; ring|].
  rewrite !mul_first, IH, mul_at_zero, (functional_extensionality _ _ (mul_first f g)), mul_linear.
  ring.
Qed.

Lemma mul_scalar c f k : (scalar c ⊗ f) k = c * f k.
Proof.
  unfold series_mul, scalar. rewrite sum_range_first, sum_zero, Nat.sub_0_r; intros; cbn; ring.
Qed.

Lemma series_ring :
  ring_theory (scalar 0) series_one series_add series_mul (fun f g => f ⊕ series_opp g)
              series_opp eq.
Proof.
  split; auto using mul_comm, mul_assoc; intros; extensionality k;
    try (unfold series_add, series_opp, scalar; ring).
  - unfold series_mul. rewrite sum_range_first, sum_zero, Nat.sub_0_r; intros; cbn; ring.
  - unfold series_mul, series_add. rewrite <- sum_add. apply sum_ext. intros. ring.
Qed.
Add Ring series_ring : series_ring.

Lemma at_coefficient (f g : series) k : f = g -> f k = g k.
Proof. now intros ->. Qed.

(** * Derivatives *)

Lemma derivative_add f g : derivative (f ⊕ g) = derivative f ⊕ derivative g.
Proof. extensionality k. unfold derivative, series_add. ring. Qed.

Lemma derivative_mul f g : derivative (f ⊗ g) = derivative f ⊗ g ⊕ f ⊗ derivative g.
Proof.
  extensionality k. unfold series_add.
  transitivity (((fun i => INR i * f i) ⊗ g) (S k) + (f ⊗ (fun i => INR i * g i)) (S k)).
  - unfold derivative, series_mul. rewrite <- sum_scale_l, <- sum_add.
    apply sum_ext. intros i Hi%in_range. rewrite minus_INR by lia. ring.
  - rewrite mul_first, mul_last. unfold derivative. change (INR 0) with 0. ring.
Qed.

Lemma pow_succ f n : series_pow f (S n) = f ⊗ series_pow f n.
Proof. reflexivity. Qed.

Lemma derivative_pow f n k :
  derivative (series_pow f (S n)) k = INR (S n) * (derivative f ⊗ series_pow f n) k.
Proof.
  revert k. induction n as [|n IH]; intros k.
  - cbn [series_pow Nat.iter nat_rect INR]. rewrite Rmult_1_l.
    replace (f ⊗ series_one) with f by ring. apply at_coefficient. ring.
  - rewrite (pow_succ f (S n)), derivative_mul, (S_INR (S n)), Rmult_plus_distr_r, Rmult_1_l.
    replace (derivative (series_pow f (S n)))
      with (scalar (INR (S n)) ⊗ (derivative f ⊗ series_pow f n))
      by (extensionality i; now rewrite IH, mul_scalar).
    rewrite <- (mul_scalar _ (derivative f ⊗ series_pow f (S n))), pow_succ.
    set (c := scalar _). transitivity ((c ⊗ (derivative f ⊗ (f ⊗ series_pow f n))
                                        ⊕ derivative f ⊗ (f ⊗ series_pow f n)) k); [|reflexivity].
    apply at_coefficient. ring.
Qed.

(** * The exponential *)

Lemma pow_vanishes f : f O = 0 -> forall n k, (k < n)%nat -> series_pow f n k = 0.
Proof.
  intros Hf. induction n as [|n IH]; intros k Hk; [lia|].
  apply sum_zero. intros [|i] Hi%in_range; [rewrite Hf|rewrite IH by lia]; ring.
Qed.

Lemma exp_at_zero f : series_exp f O = 1.
Proof. cbn. field. Qed.

Lemma derivative_exp f : f O = 0 -> derivative (series_exp f) = derivative f ⊗ series_exp f.
Proof.
  intros Hf. extensionality k.
  transitivity (sum (seq 0 (S k)) (fun n => (derivative f ⊗ series_pow f n) k / INR (fact n))).
  - unfold derivative at 1, series_exp. rewrite sum_range_first.
    change (series_pow f 0 (S k)) with 0. rewrite Rmult_plus_distr_l, <- sum_scale_l.
    unfold Rdiv at 1. rewrite Rmult_0_l, Rmult_0_r, Rplus_0_l. apply sum_ext. intros n _.
    unfold Rdiv. rewrite <- Rmult_assoc. fold (derivative (series_pow f (S n)) k).
    rewrite derivative_pow, fact_simpl, mult_INR.
    pose proof (fact_pos n). pose proof (succ_pos n). field. lra.
  - unfold series_mul, Rdiv. erewrite sum_ext by (intros; symmetry; apply sum_scale_r).
    rewrite sum_swap. apply sum_ext. intros i Hi%in_range.
    replace (S k) with (S (k - i) + i)%nat by lia. rewrite sum_range_add, (sum_zero (seq 0 i)).
    + unfold series_exp. rewrite Rplus_0_r, <- sum_scale_l. apply sum_ext. intros. lra.
    + intros n _. rewrite pow_vanishes by (assumption || lia). ring.
Qed.

Lemma solution_unique rate F F' :
  F O = F' O -> derivative F = rate ⊗ F -> derivative F' = rate ⊗ F' -> F = F'.
Proof.
  intros Hzero HF HF'. extensionality k. induction k as [[|k] IH] using lt_wf_ind; [assumption|].
  apply (Rmult_eq_reg_l (INR (S k))); [|now apply not_0_INR].
  change (derivative F k = derivative F' k). rewrite HF, HF'.
  apply sum_ext. intros i _. rewrite IH by lia. reflexivity.
Qed.

Lemma exp_unique f F : f O = 0 -> F O = 1 -> derivative F = derivative f ⊗ F -> F = series_exp f.
Proof.
  intros. apply (solution_unique (derivative f)); auto using derivative_exp.
  now rewrite exp_at_zero.
Qed.

Theorem exp_add f g : f O = 0 -> g O = 0 -> series_exp f ⊗ series_exp g = series_exp (f ⊕ g).
Proof.
  intros Hf Hg. apply exp_unique; [unfold series_add; lra|rewrite mul_at_zero, !exp_at_zero; ring|].
  rewrite derivative_mul, derivative_add, !derivative_exp by assumption. ring.
Qed.

Lemma exp_zero f : (forall k, f k = 0) -> series_exp f = series_one.
Proof.
  intros Hf. symmetry. apply exp_unique; auto. extensionality k. unfold derivative, series_mul.
  rewrite sum_zero; intros; rewrite ?Hf; cbn [series_one]; ring.
Qed.

Lemma exp_multiple f t : f O = 0 ->
  series_pow (series_exp f) t = series_exp (fun k => INR t * f k).
Proof.
  intros Hf. induction t as [|t IH]; [symmetry; apply exp_zero; intros; apply Rmult_0_l|].
  rewrite pow_succ, IH, exp_add by (rewrite Hf; ring). f_equal. extensionality k.
  unfold series_add. rewrite S_INR. ring.
Qed.

Lemma exp_line_at_zero x : exp_line x O = 1.
Proof. unfold exp_line. cbn. field. Qed.

Lemma exp_line_succ x k : exp_line x (S k) = exp_line x k * x / INR (S k).
Proof.
  unfold exp_line. rewrite fact_simpl, mult_INR. cbn [pow].
  pose proof (fact_pos k). pose proof (succ_pos k). field. lra.
Qed.

Lemma exp_line_nonneg x k : 0 <= x -> 0 <= exp_line x k.
Proof. intros. apply Rle_mult_inv_pos; [now apply pow_le|apply fact_pos]. Qed.

Lemma exp_line_scale c x k : exp_line (c * x) k = c ^ k * exp_line x k.
Proof. unfold exp_line. rewrite Rpow_mult_distr. lra. Qed.

Lemma exp_line_zero : exp_line 0 = series_one.
Proof. extensionality k. destruct k; [apply exp_line_at_zero|rewrite exp_line_succ; cbn; lra]. Qed.

(** The binomial theorem. *)
Theorem exp_line_add x y : exp_line (x + y) = exp_line x ⊗ exp_line y.
Proof.
  assert (Hline : forall x, derivative (exp_line x) = scalar x ⊗ exp_line x).
  { intros c. extensionality k. unfold derivative. rewrite mul_scalar, exp_line_succ.
    field. now apply not_0_INR. }
  apply (solution_unique (scalar x ⊕ scalar y)).
  - rewrite mul_at_zero, !exp_line_at_zero. ring.
  - rewrite Hline. f_equal. extensionality k. unfold series_add, scalar. ring.
  - rewrite derivative_mul, !Hline. ring.
Qed.

(** * Comparison, coefficient by coefficient *)

Definition below (m : nat) (f g : series) : Prop := forall k, (k <= m)%nat -> 0 <= f k <= g k.

Lemma sum_between {X} (xs : list X) f g :
  (forall x, In x xs -> 0 <= f x <= g x) -> 0 <= sum xs f <= sum xs g.
Proof. intros H. split; [apply sum_nonneg|apply sum_le]; apply H. Qed.

Lemma product_between x y x' y' : 0 <= x <= x' -> 0 <= y <= y' -> 0 <= x * y <= x' * y'.
Proof. intros. split; [apply Rmult_le_pos|apply Rmult_le_compat]; lra. Qed.

Lemma below_one m : below m series_one series_one.
Proof. intros [|k] _; cbn; lra. Qed.

Lemma below_mul m f g f' g' : below m f f' -> below m g g' -> below m (f ⊗ g) (f' ⊗ g').
Proof.
  intros Hf Hg k Hk. apply sum_between. intros i Hi%in_range.
  apply product_between; [apply Hf|apply Hg]; lia.
Qed.

Lemma below_pow m f g n : below m f g -> below m (series_pow f n) (series_pow g n).
Proof. intros H. induction n; [apply below_one|now apply below_mul]. Qed.

Lemma below_exp m f : below m f f -> f O = 0 -> below m (series_one ⊕ f) (series_exp f).
Proof.
  intros Hf Hzero [|k] Hk; unfold series_add; [rewrite exp_at_zero, Hzero; cbn; lra|].
  cbn [series_one]. rewrite Rplus_0_l. split; [now apply Hf|].
  eapply Rle_trans; [|apply term_le_sum with (x := 1%nat); [|apply in_range; lia]].
  - change (series_pow f 1) with (f ⊗ series_one).
    replace (f ⊗ series_one) with f by ring. cbn. lra.
  - intros n _. apply Rle_mult_inv_pos; [now apply (below_pow m f f)|apply fact_pos].
Qed.
