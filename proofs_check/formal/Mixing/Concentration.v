(** Theorem 1: a Lipschitz function of an η-mixing process is concentrated about its mean.

    Reveal the symbols one at a time. Each moves the conditional mean within an interval of width η,
    so Hoeffding's lemma bounds the exponential moment, and Markov's inequality the tail. *)
From Spectral Require Export Mixing.Lipschitz.
From Spectral Require Import Probability.Exponential Probability.Hoeffding.

Lemma eta_ge_1 k f T : 1 <= eta k f T.
Proof. unfold eta. rewrite <- (Rplus_0_r 1) at 1. apply Rplus_le_compat_l, maximum_nonneg. Qed.

Lemma sum_range_from m n f : sum (seq m n) f = sum (seq 0 n) (fun j => f (m + j)%nat).
Proof.
  induction n as [|n IH]; [reflexivity|]. rewrite !seq_S, !sum_app, IH. reflexivity.
Qed.

Lemma ln_inverse x : 0 < x -> ln (1 / x) = - ln x.
Proof. intros Hx. unfold Rdiv. now rewrite Rmult_1_l, ln_Rinv. Qed.

Lemma ln_inverse_positive x : 0 < x < 1 -> 0 < ln (1 / x).
Proof.
  intros [Hx Hless]. apply (ln_increasing _ _ Hx) in Hless. rewrite ln_1, ln_inverse in *; lra.
Qed.

Section Process.
Variables (k : nat) (f : word -> R) (Hf : word_process k f).

Lemma sum_extensions u n : word_over k u -> sum (words k n) (fun v => f (u ++ v)) = f u.
Proof.
  intros Hu. induction n as [|n IH]; [simpl; rewrite app_nil_r; ring|].
  rewrite sum_words_snoc, <- IH. apply sum_ext. intros v [_ Hv]%in_words.
  rewrite <- (prefix_extends k f Hf (u ++ v)) by now apply word_over_app.
  apply sum_ext. intros. now rewrite app_assoc.
Qed.

Lemma extension_range u v : word_over k u -> word_over k v -> 0 <= f (u ++ v) <= f u.
Proof.
  intros Hu Hv. split; [now apply Hf, word_over_app|].
  rewrite <- (sum_extensions u (length v) Hu).
  apply (term_le_sum _ (fun v => f (u ++ v))); [|now apply in_words].
  intros x [_ Hx]%in_words. now apply Hf, word_over_app.
Qed.

Lemma process_distribution n : distribution (words k n) f.
Proof.
  split; [intros w [_ Hw]%in_words; now apply Hf|].
  rewrite <- (prefix_empty k f Hf). apply (sum_extensions []). constructor.
Qed.

(** * Conditioning on the past u *)

Let after u v := f (u ++ v) / f u.
Let conditional (g : word -> R) u n := mean (words k n) (after u) (fun v => g (u ++ v)).
Let can_follow u := filter (fun s => if Rlt_dec 0 (f (u ++ [s])) then true else false) (seq 0 k).

Lemma after_distribution u n : word_over k u -> 0 < f u -> distribution (words k n) (after u).
Proof.
  intros Hu Hpos. unfold after, Rdiv. split.
  - intros v [_ Hv]%in_words. apply Rle_mult_inv_pos; [now apply extension_range|assumption].
  - rewrite sum_scale_r, sum_extensions by assumption. field. lra.
Qed.

Lemma in_can_follow u s : In s (can_follow u) -> In s (seq 0 k) /\ 0 < f (u ++ [s]).
Proof. intros [Hs Hpos]%filter_In. now destruct (Rlt_dec _ _). Qed.

Lemma sum_can_follow u h : word_over k u ->
  (forall s, In s (seq 0 k) -> f (u ++ [s]) = 0 -> h s = 0) ->
  sum (can_follow u) h = sum (seq 0 k) h.
Proof.
  intros Hu Hzero. apply sum_filter. intros s Hs. destruct (Rlt_dec _ _); [easy|]. intros _.
  apply (Hzero s Hs). pose proof (prefix_nonneg k f Hf _ (word_over_snoc k u s Hu Hs)). lra.
Qed.

Lemma next_distribution u :
  word_over k u -> 0 < f u -> distribution (can_follow u) (fun s => after u [s]).
Proof.
  intros Hu Hpos. unfold after, Rdiv. split.
  - intros s [_ Hs]%in_can_follow. apply Rle_mult_inv_pos; lra.
  - rewrite sum_scale_r, sum_can_follow, (prefix_extends k f Hf) by auto. field. lra.
Qed.

Lemma conditional_step g u n : word_over k u -> 0 < f u ->
  conditional g u (S n)
  = mean (can_follow u) (fun s => after u [s]) (fun s => conditional g (u ++ [s]) n).
Proof.
  intros Hu Hpos. unfold conditional, mean. rewrite sum_words_cons, <- (sum_can_follow u _ Hu).
  - apply sum_ext. intros s [_ Hs]%in_can_follow. rewrite <- sum_scale_l. apply sum_ext.
    intros v _. unfold after. rewrite <- app_assoc. simpl. field. lra.
  - intros s Hs Hzero. apply sum_zero. intros v [_ Hv]%in_words. unfold after.
    pose proof (extension_range _ v (word_over_snoc k u s Hu Hs) Hv) as Hrange.
    rewrite <- app_assoc in Hrange. simpl in Hrange. replace (f (u ++ s :: v)) with 0; lra.
Qed.

Lemma conditional_start g n : conditional g [] n = mean (words k n) f g.
Proof. apply sum_ext. intros. unfold after. rewrite (prefix_empty k f Hf). simpl. field. Qed.

(** * One symbol moves the mean by at most η *)

Lemma futures_le_eta u s s' n : word_over k u -> In s (can_follow u) -> In s' (can_follow u) ->
  1 + sum (seq 0 n) (fun j => l1_norm (words k (n - j)) (fun v =>
        sum (words k j) (fun x => after (u ++ [s]) (x ++ v) - after (u ++ [s']) (x ++ v))) / 2)
  <= eta k f (length u + S n).
Proof.
  intros Hu [Hs Hpos]%in_can_follow [Hs' Hpos']%in_can_follow.
  apply Rplus_le_compat_l, (le_maximum _ _ (S (length u))); [apply in_seq; lia|].
  replace (length u + S n - S (length u))%nat with n by lia.
  rewrite (sum_range_from (_ + 1)). apply sum_le. intros j Hj%in_range.
  apply (le_maximum _ _ u); [apply in_words; split; [lia|assumption]|].
  apply (le_maximum _ _ s _ Hs), (le_maximum _ _ s' _ Hs').
  rewrite indicator_true, Rmult_1_l by auto.
  replace (S (length u) + 1 + j - S (length u) - 1)%nat with j by lia.
  replace (length u + S n - (S (length u) + 1 + j) + 1)%nat with (n - j)%nat by lia.
  right. f_equal. apply l1_norm_ext. intros v _. unfold after, with_gap, Rdiv.
  now rewrite sum_sub, !sum_scale_r.
Qed.

Lemma conditional_width g u s s' n : word_over k u -> lipschitz k (length u + S n) 1 g ->
  In s (can_follow u) -> In s' (can_follow u) ->
  conditional g (u ++ [s]) n - conditional g (u ++ [s']) n <= eta k f (length u + S n).
Proof.
  intros Hu Hg Hfollows Hfollows'.
  eapply Rle_trans; [|exact (futures_le_eta u s s' n Hu Hfollows Hfollows')].
  apply in_can_follow in Hfollows as [Hs Hpos], Hfollows' as [Hs' Hpos'].
  pose proof (after_distribution _ n (word_over_snoc k u s Hu Hs) Hpos) as Hlaw.
  pose proof (after_distribution _ n (word_over_snoc k u s' Hu Hs') Hpos') as Hlaw'.
  apply (lipschitz_after _ _ _ _ _ u) in Hg; [|now apply in_words].
  (* Changing the symbol itself costs 1, and changing the law of what follows costs the rest. *)
  replace (conditional g (u ++ [s]) n - conditional g (u ++ [s']) n)
    with (mean (words k n) (after (u ++ [s])) (fun v => g (u ++ s :: v) - g (u ++ s' :: v))
          + dot (words k n) (fun v => after (u ++ [s]) v - after (u ++ [s']) v)
                (fun v => g (u ++ s' :: v))).
  2: { unfold conditional, mean, dot. rewrite <- sum_add, <- sum_sub. apply sum_ext. intros.
       rewrite <- !app_assoc. simpl. ring. }
  apply Rplus_le_compat.
  - apply (mean_le_const _ _ Hlaw). intros v Hv.
    apply (proj1 (lipschitz_le _ _ _ _) Hg []); now apply in_words_cons.
  - apply lipschitz_total_variation.
    + apply in_range in Hs. lia.
    + rewrite sum_sub, (proj2 Hlaw), (proj2 Hlaw'). ring.
    + apply (lipschitz_after k 1 n 1 (fun v => g (u ++ v)) [s']); [|exact Hg].
      apply in_words_cons. simpl. auto.
Qed.

(** * The exponential moment and the tail *)

Lemma conditional_moment g T lambda : lipschitz k T 1 g -> 0 <= lambda ->
  forall n u, word_over k u -> 0 < f u -> (length u + n)%nat = T ->
  conditional (fun w => exp (lambda * g w)) u n
  <= exp (lambda * conditional g u n + INR n * ((lambda * eta k f T) ^ 2 / 8)).
Proof.
  intros Hg Hlambda. set (cost := (lambda * eta k f T) ^ 2 / 8).
  induction n as [|n IH]; intros u Hu Hpos Hlength.
  - unfold conditional, after. cbn. rewrite app_nil_r.
    replace (f u / f u) with 1 by (field; lra). rewrite Rmult_1_l, Rplus_0_r.
    right. f_equal. ring.
  - pose proof (next_distribution u Hu Hpos) as Hnext. rewrite !conditional_step by assumption.
    set (bound s := lambda * conditional g (u ++ [s]) n + INR n * cost).
    eapply Rle_trans; [apply (mean_le _ _ Hnext _ (fun s => exp (bound s)))|].
    { intros s [Hs Hfollows]%in_can_follow.
      apply IH; auto using word_over_snoc. rewrite app_length. simpl. lia. }
    eapply Rle_trans; [apply (hoeffding_lemma _ _ bound (lambda * eta k f T) Hnext)|].
    + intros s s' Hs Hs'. rewrite <- Hlength in Hg.
      pose proof (conditional_width g u s s' n Hu Hg Hs Hs') as Hwidth. rewrite Hlength in Hwidth.
      apply (Rmult_le_compat_l _ _ _ Hlambda) in Hwidth. unfold bound. lra.
    + unfold bound. rewrite mean_add, mean_scale_l, (mean_const _ _ Hnext), S_INR.
      right. f_equal. unfold cost. field.
Qed.

Lemma upper_tail g T eps : lipschitz k T 1 g -> 0 < eps ->
  chance (words k T) f (fun w => g w - mean (words k T) f g > eps * INR T)
  <= exp (- 2 * eps ^ 2 * INR T / eta k f T ^ 2).
Proof.
  intros Hg Heps. pose proof (eta_ge_1 k f T) as Heta.
  set (lambda := 4 * eps / eta k f T ^ 2).
  assert (Hlambda : 0 <= lambda) by (apply Rle_mult_inv_pos; [|apply pow_lt]; lra).
  apply (Rmult_le_reg_l (exp (lambda * (mean (words k T) f g + eps * INR T)))); [apply exp_pos|].
  eapply Rle_trans; [apply (markov _ _ (process_distribution T) (fun w => exp (lambda * g w)))|].
  - intros. left. apply exp_pos.
  - intros w _ Hlarge. apply exp_le, Rmult_le_compat_l; lra.
  - rewrite <- conditional_start. eapply Rle_trans.
    + apply (conditional_moment g T lambda Hg Hlambda); [constructor| |reflexivity].
      rewrite (prefix_empty k f Hf). lra.
    + rewrite conditional_start, <- exp_plus. right. f_equal. unfold lambda. field. lra.
Qed.

(** The same, for any Lipschitz constant c and any bound e on η, solved for the deviation. *)
Corollary lipschitz_deviation g T c e delta :
  lipschitz k T c g -> 0 < c -> eta k f T <= e -> (1 <= T)%nat -> 0 < delta < 1 ->
  chance (words k T) f
    (fun w => g w - mean (words k T) f g > c * e * sqrt (INR T * ln (1 / delta) / 2)) <= delta.
Proof.
  intros Hg Hc He HT%lt_0_INR Hdelta. pose proof (eta_ge_1 k f T) as Heta.
  pose proof (ln_inverse_positive delta Hdelta) as Hln.
  assert (Hsquare : 0 < INR T * ln (1 / delta) / 2) by nra.
  pose proof (sqrt_lt_R0 _ Hsquare) as Hroot. apply Rlt_le, sqrt_sqrt in Hsquare.
  set (root := sqrt _) in *.
  assert (Hscaled : lipschitz k T 1 (fun w => / c * g w)).
  { apply (lipschitz_scale _ _ c); [|exact Hg]. rewrite Rabs_pos_eq, Rinv_l; auto with real. }
  eapply Rle_trans;
    [|eapply Rle_trans; [apply (upper_tail _ T (eta k f T * root / INR T) Hscaled)|]].
  - apply (chance_le _ _ (process_distribution T)). intros w _ Hlarge. rewrite mean_scale_l.
    apply (Rmult_lt_reg_l c); [assumption|]. field_simplify; [|lra..].
    assert (c * root * eta k f T <= c * root * e) by (apply Rmult_le_compat_l; nra). lra.
  - apply Rdiv_lt_0_compat; nra.
  - rewrite <- (exp_ln delta) by lra. right. f_equal.
    transitivity (- 2 * (root * root) / INR T); [|rewrite Hsquare, ln_inverse by lra]; field; lra.
Qed.
End Process.

Theorem theorem1 : theorem1_statement.
Proof.
  intros k f T g eps Hf Hg Heps. split; [now apply upper_tail|].
  eapply Rle_trans; [|apply (upper_tail k f Hf (fun w => - 1 * g w)); [|exact Heps]].
  - apply (chance_le _ _ (process_distribution k f Hf T)). intros w _. rewrite mean_scale_l. lra.
  - apply (lipschitz_scale _ _ 1); [|exact Hg]. rewrite Rabs_left; lra.
Qed.
