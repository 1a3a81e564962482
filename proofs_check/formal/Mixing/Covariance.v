(** The mean square error of Ĥ is at most (2L − 1 + 4Σμ)·m/t (step 2 of Theorem 3's proof).

    Expand the variance of a word's count. Two windows that overlap have a covariance of at most the
    probability of the first. For two with a gap k between them, that is multiplied by 2μ_k. *)
From Spectral Require Export Mixing.Forgetting.

(** A symmetric matrix whose rows fall away from the diagonal at the rate c. *)
Lemma symmetric_sum_le c limit : c O = 1 -> (forall n, sum (seq 0 n) c <= limit) ->
  forall t M p, (forall s s', M s s' = M s' s) -> (forall s, 0 <= p s) ->
  (forall s j, (s + j < t)%nat -> M s (s + j)%nat <= p s * c j) ->
  sum (seq 0 t) (fun s => sum (seq 0 t) (M s)) <= (2 * limit - 1) * sum (seq 0 t) p.
Proof.
  intros Hfirst Hlimit. induction t as [|t IH]; intros M p Hsymmetric Hp HM; [simpl; lra|].
  rewrite (sum_ext _ _ _ (fun s _ => sum_range_first t (M s))), sum_add, !sum_range_first.
  rewrite (sum_ext _ (fun s => M (S s) O) (fun s => M O (S s))) by auto.
  assert (Hrest : sum (seq 0 t) (fun s => sum (seq 0 t) (fun s' => M (S s) (S s')))
                  <= (2 * limit - 1) * sum (seq 0 t) (fun s => p (S s))).
  { apply (IH (fun s s' => M (S s) (S s'))); auto. intros s j Hj. apply (HM (S s)). lia. }
  assert (Hrow : sum (seq 0 t) (fun j => M O (S j)) <= p O * sum (seq 0 t) (fun j => c (S j))).
  { rewrite <- sum_scale_l. apply sum_le. intros j Hj%in_range. apply (HM O). lia. }
  assert (Hcorner : M O O <= p O * c O) by (apply (HM O O); lia).
  specialize (Hlimit (S t)). rewrite sum_range_first in Hlimit.
  apply (Rmult_le_compat_l _ _ _ (Hp O)) in Hlimit. rewrite Hfirst in *. lra.
Qed.

Lemma frequency_nil t x : (1 <= t)%nat -> frequency t [] x = 1.
Proof.
  intros Ht%lt_0_INR. unfold frequency.
  rewrite (sum_ext _ _ _ (fun s _ => begins_nil (skipn s x))), sum_const, seq_length. field. lra.
Qed.

Lemma Hbar_nonneg a B t uv : stochastic a -> (1 <= t)%nat -> 0 <= Hbar a B t uv.
Proof.
  intros Ha Ht%lt_0_INR. apply mean_ge_const; [now apply weight_distribution|]. intros x _.
  apply Rle_mult_inv_pos; [|assumption]. apply sum_nonneg. intros. apply begins_range.
Qed.

Lemma skipn_past {X} (u v : list X) n : skipn (length u + n) (u ++ v) = skipn n v.
Proof. now induction u. Qed.

Section Covariance.
Variables (a : automaton) (total : R) (b : nat -> R) (Hforgetful : forgetful a total b).
Let Ha := forgetful_stochastic _ _ _ Hforgetful.
Notation words := (words (nsymbols a)).

Section OneWord.
Variables (T : nat) (w : word) (Hw : word_over (nsymbols a) w).
Let Hlaw := weight_distribution a Ha T.
Let hit s x := begins w (skipn s x).
Let p s := Expect a T (hit s).
Let covariance s s' := Expect a T (fun x => hit s x * hit s' x) - p s * p s'.

Lemma hit_chance_nonneg s : 0 <= p s.
Proof. apply (mean_ge_const _ _ Hlaw). intros. apply begins_range. Qed.

(** h reads only the first m symbols. *)
Lemma Expect_then_hit m gap h : (m + gap + length w <= T)%nat ->
  (forall u v, In u (words m) -> h (u ++ v) = h u) ->
  Expect a T (fun x => h x * hit (m + gap) x) = sum (words m) (fun u => h u * joint a u gap w).
Proof.
  intros Hfits Hreads.
  replace T with (m + (gap + (length w + (T - m - gap - length w))))%nat by lia.
  unfold Expect, mean, with_gap, hit. rewrite sum_words_app. apply sum_ext. intros u Hu.
  rewrite sum_words_app, <- sum_scale_l. apply sum_ext. intros x [<- _]%in_words.
  rewrite <- (sum_weight_app a Ha (u ++ x ++ w) (T - m - length x - length w)).
  erewrite (sum_ext _ (fun v => weight a ((u ++ x ++ w) ++ v)))
    by (intros; now rewrite <- !app_assoc).
  rewrite <- (sum_words_begins _ w _ (fun v => weight a (u ++ x ++ v)) Hw), <- sum_scale_l.
  apply sum_ext. intros v _. rewrite (Hreads _ _ Hu). apply in_words in Hu as [<- _].
  rewrite skipn_past, <- (Nat.add_0_r (length x)), skipn_past. simpl. ring.
Qed.

Lemma covariance_near s s' : covariance s s' <= p s.
Proof.
  assert (Hboth : Expect a T (fun x => hit s x * hit s' x) <= p s).
  { apply (mean_le _ _ Hlaw). intros x _. rewrite <- Rmult_1_r.
    apply Rmult_le_compat_l; apply begins_range. }
  pose proof (Rmult_le_pos _ _ (hit_chance_nonneg s) (hit_chance_nonneg s')).
  unfold covariance. lra.
Qed.

Lemma covariance_apart s gap : (s + length w + gap + length w <= T)%nat ->
  covariance s (s + length w + gap) <= p s * (2 * b gap).
Proof.
  intros Hfits. set (m := (s + length w)%nat) in *.
  assert (Hreads : forall u v, In u (words m) -> hit s (u ++ v) = hit s u).
  { intros u v [Hu _]%in_words. unfold hit. rewrite skipn_app. apply begins_app.
    rewrite skipn_length. lia. }
  assert (Hfirst : p s = sum (words m) (fun u => weight a u * hit s u)).
  { unfold p. replace T with (m + (T - m))%nat by lia. apply Expect_prefix; auto. }
  assert (Hsecond : p (m + gap) = sum (words m) (fun u => 1 * joint a u gap w)).
  { rewrite <- (Expect_then_hit m gap (fun _ => 1)) by auto. apply mean_ext. intros. ring. }
  unfold covariance. rewrite (Expect_then_hit m gap (hit s) Hfits Hreads), Hfirst, Hsecond.
  rewrite <- !sum_scale_r, <- sum_sub. apply sum_le. intros u [_ Hu]%in_words.
  (* Compare the past u with every other past u′ of the same length. *)
  assert (Hcompare :
    sum (words m) (fun u' => weight a u' * joint a u gap w - weight a u * (1 * joint a u' gap w))
    <= sum (words m) (fun u' => 2 * b gap * (weight a u * weight a u'))).
  { apply sum_le. intros u' [_ Hu']%in_words. rewrite Rmult_1_l.
    eapply Rle_trans; [|exact (forgetful_forgets _ _ _ Hforgetful u u' gap (length w) Hu Hu')].
    eapply Rle_trans; [apply Rle_abs|].
    apply (term_le_sum _ (fun v => Rabs (_ * joint a u gap v - _ * joint a u' gap v)));
      [auto using Rabs_pos|now apply in_words]. }
  rewrite sum_sub, sum_scale_r, (sum_scale_l _ (weight a u)), (sum_scale_l _ (2 * b gap)),
    (sum_scale_l _ (weight a u)), (proj2 (weight_distribution a Ha m)) in Hcompare.
  apply (Rmult_le_compat_l (hit s u)) in Hcompare; [lra|apply begins_range].
Qed.

Lemma count_variance t : (1 <= length w)%nat -> (t + length w <= S T)%nat ->
  sum (seq 0 t) (fun s => sum (seq 0 t) (covariance s))
  <= (2 * (INR (length w) + 2 * total) - 1) * sum (seq 0 t) p.
Proof.
  intros Hnonempty Hfits. set (l := length w) in *.
  set (c j := if lt_dec j l then 1 else 2 * b (j - l)%nat).
  assert (Hnear : forall j, (j < l)%nat -> c j = 1) by (intros; unfold c; now destruct lt_dec).
  assert (Hapart : forall gap, c (l + gap)%nat = 2 * b gap).
  { intros gap. unfold c. destruct lt_dec; [|do 2 f_equal]; lia. }
  apply (symmetric_sum_le c); auto using hit_chance_nonneg.
  - intros n. apply Rle_trans with (sum (seq 0 (l + n)) c).
    + rewrite Nat.add_comm, sum_range_add, <- (Rplus_0_r (sum _ c)) at 1.
      apply Rplus_le_compat_l, sum_nonneg. intros j _. unfold c.
      pose proof (forgetful_nonneg _ _ _ Hforgetful (n + j - l)). destruct lt_dec; lra.
    + rewrite sum_range_add, (sum_ext _ c (fun _ => 1)) by (intros j Hj%in_range; auto).
      rewrite (sum_ext _ _ _ (fun gap _ => Hapart gap)), sum_const, seq_length, sum_scale_l.
      pose proof (forgetful_total _ _ _ Hforgetful n). lra.
  - intros s s'. unfold covariance. f_equal; [apply mean_ext; intros|]; ring.
  - intros s j Hj. destruct (lt_dec j l).
    + rewrite Hnear, Rmult_1_r by assumption. apply covariance_near.
    + replace j with (l + (j - l))%nat by lia. rewrite Hapart, Nat.add_assoc.
      apply covariance_apart. lia.
Qed.

Lemma frequency_variance t : (1 <= t)%nat -> (1 <= length w)%nat -> (t + length w <= S T)%nat ->
  let expected := Expect a T (frequency t w) in
  Expect a T (fun x => (frequency t w x - expected) * (frequency t w x - expected))
  <= (2 * INR (length w) - 1 + 4 * total) * expected / INR t.
Proof.
  intros Ht%lt_0_INR Hnonempty Hfits expected.
  assert (Hexpected : expected = sum (seq 0 t) p / INR t).
  { unfold expected, Expect, frequency, Rdiv. now rewrite mean_scale_r, mean_sum. }
  assert (Hexpand : sum (seq 0 t) (fun s => sum (seq 0 t) (covariance s))
    = INR t * INR t * Expect a T (fun x => (frequency t w x - 0) * (frequency t w x - 0))
      - sum (seq 0 t) p * sum (seq 0 t) p).
  { unfold Expect. rewrite <- mean_scale_l.
    rewrite (mean_ext _ _ _
               (fun x => sum (seq 0 t) (fun s => hit s x * sum (seq 0 t) (fun s' => hit s' x))))
      by (intros; rewrite sum_scale_r; unfold frequency, hit; field; lra).
    rewrite mean_sum, <- sum_scale_r, <- sum_sub. apply sum_ext. intros s _.
    unfold covariance, Expect. rewrite sum_sub, sum_scale_l, <- mean_sum. f_equal.
    apply mean_ext. intros. apply sum_scale_l. }
  pose proof (count_variance t Hnonempty Hfits) as Hbound. rewrite Hexpand in Hbound.
  unfold Expect in *. rewrite (mean_square_about _ _ Hlaw) in Hbound. fold expected in Hbound.
  replace (sum (seq 0 t) p) with (expected * INR t) in Hbound by (rewrite Hexpected; field; lra).
  apply (Rmult_le_reg_l (INR t * INR t)); [now apply Rmult_lt_0_compat|]. field_simplify; lra.
Qed.
End OneWord.

Lemma spread_nonneg B : valid_basis a B -> 0 <= 2 * INR (window B) - 1 + 4 * total.
Proof.
  intros HL%window_positive%le_INR. pose proof (forgetful_total_nonneg _ _ _ Hforgetful).
  simpl in HL. lra.
Qed.

Lemma entry_variance B t uv : valid_basis a B -> (1 <= t)%nat -> In uv (entries B) ->
  Expect a (horizon B t) (fun x => (Hhat t x uv - Hbar a B t uv) * (Hhat t x uv - Hbar a B t uv))
  <= (2 * INR (window B) - 1 + 4 * total) * Hbar a B t uv / INR t.
Proof.
  intros HB Ht Huv. pose proof (weight_distribution a Ha (horizon B t)) as Hlaw.
  pose proof (Hbar_nonneg a B t uv Ha Ht) as Hmean. pose proof (lt_0_INR t Ht) as Hpositive.
  pose proof (entry_word_length B uv Huv) as Hshort.
  destruct (Nat.eq_dec (length (entry_word uv)) 0) as [Hempty%length_zero_iff_nil|Hnonempty].
  - (* The empty word's entry is always 1. *)
    eapply Rle_trans; [apply (variance_le _ _ Hlaw (fun x => Hhat t x uv) 1)|].
    apply (mean_le_const _ _ Hlaw). intros x _. unfold Hhat.
    rewrite Hempty, frequency_nil, Rminus_eq_0, Rmult_0_l by assumption.
    apply Rle_mult_inv_pos; auto using Rmult_le_pos, spread_nonneg.
  - eapply Rle_trans; [apply frequency_variance; eauto using entry_word_over; unfold horizon; lia|].
    apply Rmult_le_compat_r; [auto with real|]. apply Rmult_le_compat_r; [exact Hmean|].
    apply le_INR in Hshort. lra.
Qed.

Theorem mean_error B t m : valid_basis a B -> (1 <= t)%nat -> mass a B t <= m ->
  Expect a (horizon B t) (fun x => norm (entries B) (fun uv => Hhat t x uv - Hbar a B t uv))
  <= sqrt ((2 * INR (window B) - 1 + 4 * total) * m / INR t).
Proof.
  intros HB Ht Hmass. pose proof (weight_distribution a Ha (horizon B t)) as Hlaw.
  eapply Rle_trans; [apply Rle_abs|]. rewrite <- sqrt_Rsqr_abs. apply sqrt_le_1_alt.
  eapply Rle_trans; [apply (square_mean_le _ _ Hlaw)|].
  erewrite mean_ext by (intros; apply norm_square). unfold dot. rewrite mean_sum.
  eapply Rle_trans; [apply sum_le; intros uv Huv; now apply entry_variance|].
  unfold Rdiv. rewrite sum_scale_r, sum_scale_l. apply lt_0_INR in Ht.
  apply Rmult_le_compat_r, Rmult_le_compat_l; auto using spread_nonneg with real.
Qed.
End Covariance.
