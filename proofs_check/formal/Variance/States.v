(** A state x of a backward cone gives no column more than its norm: |xA_wA^s·y| ≤ ‖y‖_β·xA_wβ.

    The columns ‖y‖_β·β ± y lie in the cone, every matrix keeps them there, and x is non-negative
    on it. *)
From Spectral Require Export Mixing.Orthant.

Section States.
Variables (a : automaton) (K : vector -> Prop) (HK : backward_cone a K).
Notation Q := (states a).
Notation over := (word_over (nsymbols a)).

Lemma initial_is_state : is_state a K (initial a).
Proof. split; apply HK. Qed.

Lemma cone_starting_at x : is_state a K x -> backward_cone (starting_at a x) K.
Proof. intros [Htotal Hpositive]. split; assumption || apply HK. Qed.

Lemma power_is_state x s : is_state a K x -> is_state a K (vec_power a x s).
Proof.
  intros [Htotal Hpositive]. split.
  - rewrite <- dot_power_vec, <- Htotal.
    apply dot_ext; eauto using power_vec_final, cone_stochastic.
  - intros y Hy. rewrite <- dot_power_vec. apply Hpositive.
    induction s; [assumption|now apply (cone_step a K HK)].
Qed.

Lemma dot_backward_le_one x w : is_state a K x -> over w -> dot Q x (backward a w) <= 1.
Proof.
  intros [Htotal Hpositive] [_ Hbelow%Hpositive]%(backward_in_ball a K HK).
  rewrite dot_sub_r in Hbelow. lra.
Qed.

Lemma cone_norm_power y r s : cone_norm_le a K y r -> cone_norm_le a K (power_vec a s y) r.
Proof.
  intros Hy. induction s as [|s [Hplus%(cone_step a K HK) Hminus%(cone_step a K HK)]]; [exact Hy|].
  split; [revert Hplus|revert Hminus]; apply (cone_coordinates a K HK); intros i Hi;
    rewrite <- (cone_kernel a K HK i Hi); change (mat_vec a (kernel a) ?z i) with
      (dot Q (kernel a i) z); now rewrite ?dot_add_r, ?dot_sub_r, dot_scale_r.
Qed.

Lemma dot_word_bounded x w y r : is_state a K x -> over w -> cone_norm_le a K y r ->
  Rabs (dot Q x (word_vec a w y)) <= r * dot Q x (backward a w).
Proof.
  intros [_ Hpositive] Hw [Hplus Hminus].
  apply (cone_word a K HK w _ Hw), Hpositive in Hplus, Hminus. unfold backward.
  rewrite !dot_word_vec in *. rewrite dot_add_r, dot_scale_r in Hplus.
  rewrite dot_sub_r, dot_scale_r in Hminus. apply Rabs_le. lra.
Qed.

Variables (size : vector -> R) (Hsize : bounds_norm a K size).

Lemma dot_power_bounded x s y : is_state a K x -> - size y <= dot Q x (power_vec a s y) <= size y.
Proof.
  intros Hx. pose proof (cone_norm_power y _ s (Hsize y)) as Hbound.
  apply (dot_word_bounded x [] _ _ Hx (Forall_nil _)) in Hbound.
  change (backward a []) with (final a) in Hbound. rewrite (proj1 Hx), Rmult_1_r in Hbound.
  now apply Rabs_le_between.
Qed.

Lemma size_nonneg y : 0 <= size y.
Proof. pose proof (dot_power_bounded _ 0 y initial_is_state). lra. Qed.
End States.
