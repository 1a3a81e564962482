(** What any backward cone gives: a process, Lemma 3, a submultiplicative μ, and forgetting.

    The columns A_vβ of one length lie in the cone and sum to β. So any combination of them with
    coefficients in [−1, 1] lies in the unit ball, and the dual norm bounds a total variation. *)
From Spectral Require Export Mixing.Forgetting Mixing.Powers.

Lemma vec_power_add a x j k : vec_power a x (j + k) = vec_power a (vec_power a x j) k.
Proof. rewrite Nat.add_comm. induction k as [|k IH]; simpl; now rewrite ?IH. Qed.

Lemma dot_difference_l {I} (indices : list I) c d x x' y :
  dot indices (fun i => c * x i - d * x' i) y = c * dot indices x y - d * dot indices x' y.
Proof. now rewrite !(dot_comm _ _ y), dot_sub_r, !dot_scale_r. Qed.

Section Cone.
Variables (a : automaton) (K : vector -> Prop) (HK : backward_cone a K).
Notation Q := (states a).
Notation words := (words (nsymbols a)).

Lemma cone_sum {X} (xs : list X) y :
  (forall x, In x xs -> K (y x)) -> K (fun i => sum xs (fun x => y x i)).
Proof.
  induction xs as [|x xs IH]; simpl; intros Hy.
  - eapply (cone_coordinates a K HK); [|apply (cone_scale a K HK 0 (final a)), HK; lra].
    intros. apply Rmult_0_l.
  - apply (cone_add a K HK); auto.
Qed.

Lemma cone_word w y : word_over (nsymbols a) w -> K y -> K (word_vec a w y).
Proof.
  intros Hw Hy. induction w as [|s w IH]; [assumption|].
  apply word_over_cons in Hw as [Hs Hw]. apply (cone_invariant a K HK); auto.
Qed.

Lemma cone_step y : K y -> K (mat_vec a (kernel a) y).
Proof.
  intros Hy. apply (cone_coordinates a K HK _ _ (fun i _ => eq_sym (mat_vec_kernel a y i))).
  apply cone_sum. intros. now apply (cone_invariant a K HK).
Qed.

Theorem cone_stochastic : stochastic a.
Proof.
  split; [|apply HK..]. intros w Hw. apply (cone_initial a K HK), cone_word; [assumption|apply HK].
Qed.

(** * The unit ball *)

Lemma combination_in_ball n h : (forall v, - 1 <= h v <= 1) ->
  in_unit_ball a K (fun i => sum (words n) (fun v => h v * backward a v i)).
Proof.
  intros Hh.
  assert (Hside : forall c, (forall v, 0 <= 1 + c v) ->
                  K (fun i => final a i + sum (words n) (fun v => c v * backward a v i))).
  { intros c Hc.
    apply (cone_coordinates a K HK (fun i => sum (words n) (fun v => (1 + c v) * backward a v i))).
    - intros i Hi.
      rewrite <- (power_vec_final a cone_stochastic n i Hi), <- sum_word_vec, <- sum_add.
      apply sum_ext. intros. unfold backward. ring.
    - apply cone_sum. intros v [_ Hv]%in_words.
      apply (cone_scale a K HK _ _ (Hc v)), cone_word; [assumption|apply HK]. }
  split.
  - apply Hside. intros v. specialize (Hh v). lra.
  - eapply (cone_coordinates a K HK); [|apply (Hside (fun v => - h v))].
    + intros i _. cbv beta. unfold Rminus. rewrite <- sum_opp. f_equal. apply sum_ext. intros. ring.
    + intros v. specialize (Hh v). lra.
Qed.

Lemma backward_in_ball w : word_over (nsymbols a) w -> in_unit_ball a K (backward a w).
Proof.
  intros Hw.
  assert (Hselect : forall i,
    sum (words (length w + 0)) (fun v => begins w v * backward a v i) = backward a w i).
  { intros i. erewrite sum_ext by (intros; apply Rmult_comm).
    rewrite (sum_words_begins _ w 0 (fun v => backward a v i) Hw). simpl. rewrite app_nil_r. ring. }
  destruct (combination_in_ball (length w + 0) (begins w)) as [Hplus Hminus].
  - intros v. pose proof (begins_range w v). lra.
  - split; [revert Hplus|revert Hminus]; apply (cone_coordinates a K HK);
      intros; now rewrite Hselect.
Qed.

Lemma step_in_ball y : in_unit_ball a K y -> in_unit_ball a K (mat_vec a (kernel a) y).
Proof.
  intros [Hplus%cone_step Hminus%cone_step].
  split; [revert Hplus|revert Hminus]; apply (cone_coordinates a K HK); intros i Hi;
    rewrite <- (cone_kernel a K HK i Hi); [apply mean_add|apply mean_sub].
Qed.

Lemma forward_on_ball w y : word_over (nsymbols a) w -> in_unit_ball a K y ->
  - weight a w <= dot Q (vec_word a (initial a) w) y <= weight a w.
Proof.
  intros Hw [Hplus Hminus].
  apply (cone_word w _ Hw), (cone_initial a K HK) in Hplus, Hminus.
  rewrite dot_word_vec in Hplus, Hminus. rewrite dot_add_r in Hplus. rewrite dot_sub_r in Hminus.
  unfold weight, backward. rewrite dot_word_vec. lra.
Qed.

Lemma forward_dual_norm w r : word_over (nsymbols a) w ->
  dual_norm_le a K (vec_word a (initial a) w) r <-> weight a w <= r.
Proof.
  intros Hw. split.
  - intros Hnorm. unfold weight, backward. rewrite dot_word_vec.
    apply Hnorm, (backward_in_ball []). constructor.
  - intros Hr y Hy. pose proof (forward_on_ball w y Hw Hy). lra.
Qed.

Lemma dual_norm_nonneg x r : dual_norm_le a K x r -> 0 <= r.
Proof.
  intros Hx. eapply Rle_trans; [|apply Hx, (combination_in_ball 0 (fun _ => 0)); intros; lra].
  apply sum_nonneg. intros. simpl. lra.
Qed.

(** * The coefficients μ_k *)

Theorem cone_few_powers : few_powers (cone_mu_le a K).
Proof.
  apply submultiplicative_few_powers.
  - now intros k c [Hc _].
  - intros k c d Hle [Hc Hmu]. split; [lra|]. intros nu r Hzero Hnu y Hy.
    eapply Rle_trans; [now apply (Hmu nu r)|].
    apply Rmult_le_compat_r; eauto using dual_norm_nonneg.
  - split; [lra|]. intros nu r _. now rewrite Rmult_1_l.
  - split; [lra|]. intros nu r _ Hnu y Hy. rewrite Rmult_1_l, <- dot_power_vec.
    now apply Hnu, step_in_ball.
  - intros j k c d [Hc Hj] [Hd Hk]. split; [now apply Rmult_le_pos|]. intros nu r Hzero Hnu.
    rewrite vec_power_add, (Rmult_comm c), Rmult_assoc. apply Hk; [|now apply Hj].
    rewrite <- dot_power_vec, <- Hzero. apply dot_ext; auto using power_vec_final, cone_stochastic.
Qed.

(** Two pasts u and u′ differ by the row ν = f(u′)·αA_u − f(u)·αA_u′, which has νβ = 0. *)
Theorem cone_forgets b : (forall k, cone_mu_le a K k (b k)) -> forgets a b.
Proof.
  intros Hmu u u' gap n Hu Hu'.
  set (nu i := weight a u' * vec_word a (initial a) u i - weight a u * vec_word a (initial a) u' i).
  assert (Hzero : dot Q nu (final a) = 0).
  { unfold nu. rewrite dot_difference_l, <- !dot_word_vec. unfold weight, backward. ring. }
  assert (Hnorm : dual_norm_le a K nu (2 * (weight a u * weight a u'))).
  { intros y Hy. unfold nu. rewrite dot_difference_l.
    pose proof (forward_on_ball u y Hu Hy). pose proof (forward_on_ball u' y Hu' Hy). nra. }
  rewrite (l1_norm_ext _ _ (fun v => dot Q (vec_power a nu gap) (backward a v))).
  2: { intros v _. rewrite !joint_rows, <- !dot_power_vec. symmetry. apply dot_difference_l. }
  edestruct (l1_norm_attained (words n)) as (signs & Hsigns & ->).
  pose proof (proj2 (Hmu gap) nu _ Hzero Hnorm _ (combination_in_ball n signs Hsigns)) as Hbound.
  rewrite dot_comm. change (dot (words n) signs) with (mean (words n) signs). rewrite mean_dot.
  eapply Rle_trans; [exact Hbound|lra].
Qed.

Corollary cone_forgetful total : sum_mu_le (cone_mu_le a K) total -> exists b, forgetful a total b.
Proof.
  intros (b & Hmu & Hsum). exists b.
  split; [exact cone_stochastic|now apply cone_forgets|apply Hmu|exact Hsum].
Qed.
End Cone.
