(** Expectations from any row x and to any column y: Σ xA_ξy·f(ξ) over the words ξ of length n.

    The Markov property takes two forms here. Symbols that f skips turn x into xA^j, and a word w
    that the trajectory must begin with turns x into xA_w. *)
From Spectral Require Export Variance.Poisson.

Definition between a (x : vector) (n : nat) (y : vector) : (word -> R) -> R :=
  mean (words (nsymbols a) n) (fun trajectory => dot (states a) x (word_vec a trajectory y)).

Lemma skipn_length_app {X} (u v : list X) : skipn (length u) (u ++ v) = v.
Proof. now induction u. Qed.

Lemma firstn_length_app {X} (u v : list X) : firstn (length u) (u ++ v) = u.
Proof. induction u; simpl; congruence. Qed.

Lemma skipn_add {X} j k : forall u : list X, skipn (j + k) u = skipn k (skipn j u).
Proof. induction j; intros [|s u]; simpl; auto. now rewrite skipn_nil. Qed.

Lemma begins_iff w trajectory : begins w trajectory = indicator (exists v, trajectory = w ++ v).
Proof.
  apply indicator_iff. split.
  - intros Hbegins. exists (skipn (length w) trajectory). rewrite <- Hbegins at 1.
    now rewrite firstn_skipn.
  - intros [v ->]. apply firstn_length_app.
Qed.

(** Two occurrences of w at distance j ≤ |w| are one occurrence of a longer word. *)
Lemma begins_twice w j trajectory : (j <= length w)%nat ->
  begins w trajectory * begins w (skipn j trajectory)
  = indicator (skipn j w = firstn (length w - j) w) * begins (firstn j w ++ w) trajectory.
Proof.
  intros Hj. rewrite !begins_iff, <- !indicator_and. apply indicator_iff. split.
  - intros [[v ->] [v' Hagain]]. rewrite skipn_app in Hagain.
    replace (j - length w)%nat with O in Hagain by lia. cbn [skipn] in Hagain. split.
    + rewrite <- (firstn_length_app (skipn j w) v), Hagain, skipn_length, firstn_app.
      replace (length w - j - length w)%nat with O by lia. apply app_nil_r.
    + exists v'. now rewrite <- app_assoc, <- Hagain, app_assoc, firstn_skipn.
  - intros [Hoverlaps [v ->]]. split.
    + exists (skipn (length w - j) w ++ v). rewrite app_assoc. f_equal.
      rewrite <- (firstn_skipn (length w - j) w) at 2.
      now rewrite <- Hoverlaps, app_assoc, firstn_skipn.
    + exists v. rewrite <- app_assoc, <- (firstn_length_le w Hj) at 1. apply skipn_length_app.
Qed.

Section Shifts.
Variable a : automaton.
Notation Q := (states a).
Notation over := (word_over (nsymbols a)).

Section Linearity.
Variables (x : vector) (n : nat) (y : vector).
Notation E := (between a x n y).

Lemma between_ext f g : (forall w, f w = g w) -> E f = E g.
Proof. intros Heq. now apply mean_ext. Qed.

Lemma between_add f g : E (fun w => f w + g w) = E f + E g.
Proof. apply mean_add. Qed.

Lemma between_sub f g : E (fun w => f w - g w) = E f - E g.
Proof. apply mean_sub. Qed.

Lemma between_scale c f : E (fun w => c * f w) = c * E f.
Proof. apply mean_scale_l. Qed.

Lemma between_sum (js : list nat) f :
  E (fun w => sum js (fun j => f w j)) = sum js (fun j => E (fun w => f w j)).
Proof. apply mean_sum. Qed.
End Linearity.

Lemma between_const x n y c : between a x n y (fun _ => c) = c * dot Q x (power_vec a n y).
Proof. unfold between, mean. now rewrite sum_scale_r, sum_dot_word_vec, Rmult_comm. Qed.

Lemma between_skip x j n y f :
  between a x (j + n) y (fun trajectory => f (skipn j trajectory))
  = between a (vec_power a x j) n y f.
Proof.
  unfold between, mean. rewrite sum_words_app, sum_swap. apply sum_ext. intros v _.
  rewrite <- dot_power_vec, <- sum_dot_word_vec, <- sum_scale_r.
  apply sum_ext. intros u [<- _]%in_words. now rewrite word_vec_app, skipn_length_app.
Qed.

Lemma between_begins x w n y f : over w ->
  between a x (length w + n) y
    (fun trajectory => begins w trajectory * f (skipn (length w) trajectory))
  = between a (vec_word a x w) n y f.
Proof.
  intros Hw. unfold between, mean.
  erewrite sum_ext by (intros; now rewrite (Rmult_comm (begins _ _)), <- Rmult_assoc).
  rewrite sum_words_begins by assumption. apply sum_ext. intros.
  now rewrite word_vec_app, dot_word_vec, skipn_length_app.
Qed.

Lemma between_occurrence x n s w : stochastic a -> over w -> (s + length w <= n)%nat ->
  between a x n (final a) (fun trajectory => begins w (skipn s trajectory))
  = dot Q x (power_vec a s (backward a w)).
Proof.
  intros Ha Hw Hfits. replace n with (s + (length w + (n - s - length w)))%nat by lia.
  rewrite (between_skip x s _ _ (begins w)), dot_power_vec.
  etransitivity; [apply mean_ext; intros; symmetry; apply Rmult_1_r|].
  etransitivity; [apply (between_begins _ w _ _ (fun _ => 1) Hw)|].
  rewrite between_const, dot_power_final, <- dot_word_vec by assumption. apply Rmult_1_l.
Qed.

Lemma between_bounded K n y r f : backward_cone a K -> cone_norm_le a K y r ->
  Rabs (between a (initial a) n y f) <= r * Expect a n (fun trajectory => Rabs (f trajectory)).
Proof.
  intros HK Hy. eapply Rle_trans; [apply sum_abs|]. unfold Expect, mean. rewrite <- sum_scale_l.
  apply sum_le. intros w [_ Hw]%in_words. rewrite Rabs_mult, <- Rmult_assoc.
  apply Rmult_le_compat_r; [apply Rabs_pos|].
  apply (dot_word_bounded a K); auto using initial_is_state.
Qed.
End Shifts.
