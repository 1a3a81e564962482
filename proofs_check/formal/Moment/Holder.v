(** Hölder's and Minkowski's inequalities for the norms |f|_j = (E|f|^(m/j))^(j/m).

    To avoid fractional powers, |f|_j ≤ C is said as |f| ≤ C·w^j for some w with E w^m ≤ 1. Both
    inequalities then come from Young's, with whole exponents. *)
From Spectral Require Export Moment.Averages Probability.Mean.

(** * Powers and roots *)

Lemma young_one u i : 0 <= u -> forall j, INR (i + j) * (u ^ i - 1) <= INR i * (u ^ (i + j) - 1).
Proof.
  intros Hu. assert (Hslope : forall l j, u ^ l * (u - 1) <= u ^ (l + j) * (u - 1)).
  { intros l j. induction j as [|j IH]; [rewrite Nat.add_0_r; lra|]. rewrite Nat.add_succ_r. cbn.
    pose proof (Rmult_le_pos _ _ (pow_le u (l + j) Hu) (pow2_ge_0 (u - 1))). lra. }
  assert (Hchord : forall j, u ^ i - 1 <= INR i * (u ^ (i + j) * (u - 1))).
  { induction i as [|i IH]; intros j; [cbn; lra|]. specialize (IH (S j)).
    specialize (Hslope i (S j)). rewrite Nat.add_succ_comm, S_INR. cbn [pow]. lra. }
  induction j as [|j IH]; [rewrite Nat.add_0_r; lra|].
  rewrite Nat.add_succ_r, S_INR. specialize (Hchord j). cbn [pow]. lra.
Qed.

Lemma young x y i j : 0 <= x -> 0 <= y ->
  INR (i + j) * (x ^ i * y ^ j) <= INR i * x ^ (i + j) + INR j * y ^ (i + j).
Proof.
  intros Hx [Hy| <-].
  - pose proof (young_one (x / y) i (Rle_mult_inv_pos _ _ Hx Hy) j) as H.
    apply (Rmult_le_compat_r (y ^ (i + j))) in H; [|apply pow_le; lra].
    replace x with (x / y * y) by (field; lra).
    rewrite !(Rpow_mult_distr (x / y) y), plus_INR, !pow_add in *. lra.
  - destruct j as [|j]; [rewrite Nat.add_0_r; cbn; lra|]. rewrite !(pow_i (_ + _)), pow_i by lia.
    pose proof (Rmult_le_pos _ _ (pos_INR i) (pow_le x (i + S j) Hx)). lra.
Qed.

Definition root (k : nat) (y : R) : R := if Rlt_dec 0 y then Rpower y (/ INR k) else 0.

Lemma root_nonneg k y : 0 <= root k y.
Proof. unfold root. destruct (Rlt_dec 0 y); [left; apply exp_pos|lra]. Qed.

Lemma root_power k y : (1 <= k)%nat -> 0 <= y -> root k y ^ k = y.
Proof.
  intros Hk Hy. unfold root. destruct (Rlt_dec 0 y); [|rewrite pow_i by lia; lra].
  rewrite <- Rpower_pow, Rpower_mult, Rinv_l by (apply exp_pos || apply not_0_INR; lia).
  now apply Rpower_1.
Qed.

Lemma power_lt_inv k x y : 0 <= y -> x ^ k < y ^ k -> x < y.
Proof. intros Hy Hpower. apply Rnot_le_lt. intros Hle. pose proof (pow_incr y x k). lra. Qed.

(** A bound on one moment bounds the lower ones. *)
Theorem lyapunov {X} (outcomes : list X) p y x j m : distribution outcomes p ->
  (forall o, 0 <= y o) -> 0 <= x -> (j <= m)%nat ->
  mean outcomes p (fun o => y o ^ m) <= x ^ m -> mean outcomes p (fun o => y o ^ j) <= x ^ j.
Proof.
  intros Hp Hy Hx Hj Hmoment.
  destruct (Nat.eq_dec j 0) as [->|Hpositive]; [right; exact (mean_const _ _ Hp 1)|].
  set (M := mean outcomes p (fun o => y o ^ j)). apply Rnot_lt_le. intros Hlarge.
  (* A slightly larger x is positive, so one may divide by it. *)
  pose proof (pow_le x j Hx) as Hxj. set (x' := root j ((x ^ j + M) / 2)).
  assert (Hx'j : x' ^ j = (x ^ j + M) / 2) by (apply root_power; lia || lra).
  assert (Hx' : x < x') by (apply (power_lt_inv j); [apply root_nonneg|lra]).
  apply Nat.le_exists_sub in Hj as (l & -> & _). rewrite Nat.add_comm in Hmoment.
  pose proof (mean_le _ _ Hp _ _ (fun o _ => young (y o) x' j l (Hy o) (root_nonneg _ _)))
    as Hyoung.
  rewrite mean_add, !mean_scale_l, mean_scale_r, (mean_const _ _ Hp) in Hyoung. fold M in Hyoung.
  assert (Hbelow : mean outcomes p (fun o => y o ^ (j + l)) <= x' ^ (j + l))
    by (apply (Rle_trans _ _ _ Hmoment), pow_incr; lra).
  apply (Rmult_le_compat_l _ _ _ (pos_INR j)) in Hbelow.
  enough (M <= x' ^ j) by lra. apply (Rmult_le_reg_l (INR (j + l) * x' ^ l)).
  - apply Rmult_lt_0_compat; [apply lt_0_INR; lia|apply pow_lt; lra].
  - rewrite plus_INR, (pow_add x') in *. lra.
Qed.

(** * Any notion of "f is within C" that mixtures keep *)

Record gauge {X} (within : (X -> R) -> R -> Prop) : Prop := {
  within_zero : within (fun _ => 0) 0;
  within_add : forall f g C C', within f C -> within g C' -> within (fun x => f x + g x) (C + C');
  within_scale : forall c f C, 0 <= c -> within f C -> within (fun x => c * f x) (c * C) }.

Section Gauge.
Context {X K : Type} {within : (X -> R) -> R -> Prop} (Hgauge : gauge within).

Lemma within_sum (terms : list K) f C : (forall k, In k terms -> within (fun x => f x k) (C k)) ->
  within (fun x => sum terms (f x)) (sum terms C).
Proof. induction terms; intros; cbn; apply Hgauge; auto with datatypes. Qed.

Lemma within_mean (terms : list K) p f C : distribution terms p ->
  (forall k, In k terms -> within (fun x => f x k) (C k)) ->
  within (fun x => mean terms p (f x)) (mean terms p C).
Proof. intros [Hp _] Hf. apply within_sum. intros. apply Hgauge; auto. Qed.
End Gauge.

(** * The norms *)

Section Sizes.
Context {X : Type} (E : (X -> R) -> R) (HE : positive_linear E) (m : nat) (Hm : (1 <= m)%nat).

(** |f|_j ≤ C. *)
Definition size_le (j : nat) (f : X -> R) (C : R) : Prop :=
  0 <= C /\ exists w, E (fun x => w x ^ m) <= 1 /\ forall x, 0 <= w x /\ Rabs (f x) <= C * w x ^ j.

Lemma size_weaken j f g C C' :
  size_le j g C -> (forall x, Rabs (f x) <= Rabs (g x)) -> C <= C' -> size_le j f C'.
Proof.
  intros (HC & w & Hw & Hg) Hf Hle. split; [lra|]. exists w. split; [assumption|]. intros x.
  destruct (Hg x) as [Hwx Hgx]. specialize (Hf x). pose proof (pow_le _ j Hwx). nra.
Qed.

Lemma size_ext j f g C : size_le j g C -> (forall x, f x = g x) -> size_le j f C.
Proof. intros Hg Hf. apply (size_weaken j f g C C Hg); intros; rewrite ?Hf; apply Rle_refl. Qed.

Lemma size_constant j f C : 0 <= C -> (forall x, Rabs (f x) <= C * 0 ^ j) -> size_le j f C.
Proof.
  intros HC Hf. split; [assumption|]. exists (fun _ => 0).
  rewrite pow_i, (E_zero HE) by lia. auto with real.
Qed.

Lemma size_zero j : size_le j (fun _ => 0) 0.
Proof. apply size_constant; intros; rewrite ?Rabs_R0; lra. Qed.

Lemma size_one j : size_le j (fun _ => series_one j) (series_one j).
Proof. destruct j; [apply size_constant; cbn; intros; rewrite ?Rabs_R1; lra|apply size_zero]. Qed.

Lemma size_of_moment j w c : 0 < c -> (forall x, 0 <= w x) -> E (fun x => w x ^ m) <= c ^ m ->
  size_le j (fun x => w x ^ j) (c ^ j).
Proof.
  intros Hc Hw Hmoment. split; [apply pow_le; lra|]. exists (fun x => w x * / c). split.
  - rewrite (E_ext _ _ (fun x => Rpow_mult_distr (w x) _ m)), (E_scale_r HE), pow_inv.
    pose proof (pow_lt c m Hc). apply (Rmult_le_reg_r (c ^ m)); [assumption|]. field_simplify; lra.
  - intros x. split; [now apply Rle_mult_inv_pos|].
    rewrite <- Rpow_mult_distr, Rabs_pos_eq by now apply pow_le. right. f_equal. field. lra.
Qed.

Lemma size_scale j c f C : size_le j f C -> size_le j (fun x => c * f x) (Rabs c * C).
Proof.
  intros (HC & w & Hw & Hf). pose proof (Rabs_pos c). split; [nra|]. exists w. split; [assumption|].
  intros x. destruct (Hf x). rewrite Rabs_mult. nra.
Qed.

Lemma size_opp j f C : size_le j f C -> size_le j (fun x => - f x) C.
Proof. intros Hf. apply (size_weaken j _ f C C Hf); intros; rewrite ?Rabs_Ropp; apply Rle_refl. Qed.

(** Minkowski. The new w^m is a mixture of the two old ones. *)
Theorem size_add j f g C C' : (j <= m)%nat ->
  size_le j f C -> size_le j g C' -> size_le j (fun x => f x + g x) (C + C').
Proof.
  intros Hj (HC & w & Hw & Hf) (HC' & w' & Hw' & Hg).
  assert (exists s, 0 <= s <= 1 /\ C = s * (C + C')) as (s & Hs & Hshare).
  { destruct (Req_dec (C + C') 0); [exists 0; lra|]. exists (C / (C + C')).
    assert (C = C / (C + C') * (C + C')) by now field. nra. }
  set (mixed x := s * w x ^ m + (1 - s) * w' x ^ m).
  assert (Hroot : forall x, root m (mixed x) ^ m = mixed x).
  { intros x. apply root_power; [assumption|].
    apply Rplus_le_le_0_compat; apply Rmult_le_pos; try lra; apply pow_le; [apply Hf|apply Hg]. }
  split; [lra|]. exists (fun x => root m (mixed x)). split.
  - rewrite (E_ext _ _ Hroot). unfold mixed. rewrite (E_add HE), !(E_scale HE). nra.
  - intros x. split; [apply root_nonneg|]. destruct (Hf x) as [Hwx Hfx], (Hg x) as [Hwx' Hgx].
    assert (Hmean : s * w x ^ j + ((1 - s) * w' x ^ j + 0) <= root m (mixed x) ^ j).
    { apply (lyapunov [true; false] (fun b => if b then s else 1 - s)
               (fun b => if b then w x else w' x) _ j m); auto using root_nonneg.
      - split; [intros []|cbn]; lra.
      - now intros [].
      - rewrite Hroot. unfold mixed. cbn. lra. }
    apply (Rmult_le_compat_l (C + C')) in Hmean; [|lra]. pose proof (Rabs_triang (f x) (g x)).
    apply (f_equal (fun c => c * (w x ^ j - w' x ^ j))) in Hshare. lra.
Qed.

Lemma size_gauge j : (j <= m)%nat -> gauge (size_le j).
Proof.
  intros Hj. split; [apply size_zero|intros; now apply size_add|].
  intros c f C Hc Hf%(size_scale j c). now rewrite Rabs_pos_eq in Hf.
Qed.

(** Hölder. By Young's inequality w^i·w′^j is below a mixture of w^(i+j) and w′^(i+j). *)
Theorem size_mul i j f g C C' : (i + j <= m)%nat ->
  size_le i f C -> size_le j g C' -> size_le (i + j) (fun x => f x * g x) (C * C').
Proof.
  intros Hij (HC & w & Hw & Hf) (HC' & w' & Hw' & Hg).
  assert (exists s, 0 <= s <= 1 /\ forall x,
            w x ^ i * w' x ^ j <= s * w x ^ (i + j) + (1 - s) * w' x ^ (i + j))
              as (s & Hs & Hyoung).
  { destruct i as [|i]; [exists 0; cbn; split; intros; lra|].
    pose proof (succ_pos i). pose proof (pos_INR j). set (s := INR (S i) / (INR (S i) + INR j)).
    assert (Hs : INR (S i) = s * (INR (S i) + INR j)) by (unfold s; field; lra).
    exists s. split; [nra|]. intros x. apply (Rmult_le_reg_l (INR (S i + j))); [apply succ_pos|].
    eapply Rle_trans; [apply young; [apply Hf|apply Hg]|].
    rewrite plus_INR. right. unfold s. field. lra. }
  assert (Hpart : forall c v, 0 <= c -> E (fun x => v x ^ m) <= 1 -> (forall x, 0 <= v x) ->
                  size_le (i + j) (fun x => c * v x ^ (i + j)) c).
  { intros c v Hc Hv Hpos. split; [assumption|]. exists v. split; [assumption|]. intros x.
    rewrite Rabs_pos_eq; auto using Rle_refl, Rmult_le_pos, pow_le. }
  pose proof (Rmult_le_pos _ _ HC HC') as Hproduct.
  eapply size_weaken; [apply size_add; [assumption|apply (Hpart (C * C' * s) w)
                                       |apply (Hpart (C * C' * (1 - s)) w')]| |];
    try assumption; try nra; try (intros x; apply Hf || apply Hg).
  intros x. eapply Rle_trans; [|apply Rle_abs]. rewrite Rabs_mult.
  eapply Rle_trans; [apply Rmult_le_compat; try apply Rabs_pos; [apply Hf|apply Hg]|].
  pose proof (Rmult_le_compat_l _ _ _ Hproduct (Hyoung x)). lra.
Qed.

Lemma size_mean f C : size_le m f C -> E f <= C.
Proof.
  intros (HC & w & Hw & Hf). apply Rle_trans with (E (fun x => C * w x ^ m)).
  - apply HE. intros x. eapply Rle_trans; [apply Rle_abs|apply Hf].
  - rewrite (E_scale HE). nra.
Qed.

(** * Series whose j-th coefficient has |·|_j at most that of another *)

Definition dominated (F : X -> series) (C : series) : Prop :=
  forall j, (j <= m)%nat -> size_le j (fun x => F x j) (C j).

(** Part of a coefficient of a product. *)
Lemma size_convolution k (terms : list nat) F H C C' : (k <= m)%nat ->
  (forall i, In i terms -> (i <= k)%nat /\ size_le i (fun x => F x i) (C i) /\
                           size_le (k - i) (fun x => H x (k - i)%nat) (C' (k - i)%nat)) ->
  size_le k (fun x => sum terms (fun i => F x i * H x (k - i)%nat))
            (sum terms (fun i => C i * C' (k - i)%nat)).
Proof.
  intros Hk Hterms. apply (within_sum (size_gauge k Hk)). intros i (Hi & HF & HH)%Hterms.
  replace k with (i + (k - i))%nat at 1 by lia. apply size_mul; [lia|assumption..].
Qed.

Lemma dominated_mul F H C C' :
  dominated F C -> dominated H C' -> dominated (fun x => F x ⊗ H x) (C ⊗ C').
Proof.
  intros HF HH k Hk. apply size_convolution; [assumption|]. intros i Hi%in_range.
  split; [lia|]. split; [apply HF|apply HH]; lia.
Qed.

Lemma dominated_pow F C t : dominated F C ->
  dominated (fun x => series_pow (F x) t) (series_pow C t).
Proof. intros HF. induction t; [intros j _; apply size_one|now apply dominated_mul]. Qed.

Lemma dominated_weaken F C C' :
  dominated F C -> (forall j, (j <= m)%nat -> C j <= C' j) -> dominated F C'.
Proof. intros HF HC j Hj. apply (size_weaken j _ _ _ _ (HF j Hj)); auto using Rle_refl. Qed.

Lemma dominated_exp_line f C : size_le 1 f C -> dominated (fun x => exp_line (f x)) (exp_line C).
Proof.
  intros (HC & w & Hw & Hf) j _. split; [now apply exp_line_nonneg|].
  exists w. split; [assumption|].
  intros x. destruct (Hf x) as [Hwx Hfx]. split; [assumption|]. rewrite pow_1, Rmult_comm in Hfx.
  rewrite Rmult_comm, <- exp_line_scale. unfold exp_line, Rdiv.
  pose proof (Rlt_le _ _ (Rinv_0_lt_compat _ (fact_pos j))) as Hfact.
  rewrite Rabs_mult, (Rabs_pos_eq (/ _)), <- RPow_abs by assumption.
  apply Rmult_le_compat_r, pow_incr; auto using Rabs_pos.
Qed.
End Sizes.
