(** Poisson's identity for any p and G, the bias b(t) and a bound on the mass ([project.poisson]).

    Every column is y = β(py) + (I − A)Gy + Ry. Under Σ_s xA^s the middle term telescopes, and a
    state x gives no column more than its norm. *)
From Spectral Require Export Variance.States Rank.Combinations.

Lemma residual_mat_vec a p G y i : In i (states a) ->
  mat_vec a (residual_matrix a p G) y i
  = y i - final a i * dot (states a) p y
    + (mat_vec a (kernel a) (mat_vec a G y) i - mat_vec a G y i).
Proof.
  intros Hi%in_range. rewrite <- (sum_indicator_eq (nstates a) i y Hi).
  change (mat_vec a (kernel a) ?z i) with (dot (states a) (kernel a i) z). rewrite dot_mat_vec.
  unfold dot, mat_vec. fold (states a). rewrite <- sum_scale_l, <- !sum_sub, <- sum_add.
  apply sum_ext. intros. unfold residual_matrix, vec_mat. ring.
Qed.

Theorem poisson_identity : poisson_identity_statement.
Proof. intros a p G y i Hi. rewrite residual_mat_vec by assumption. simpl. ring. Qed.

Section Poisson.
Variables (a : automaton) (p : vector) (G : matrix).
Notation Q := (states a).
Notation residual := (mat_vec a (residual_matrix a p G)).

Lemma dot_power_final x n : stochastic a -> dot Q x (power_vec a n (final a)) = dot Q x (final a).
Proof. intros Ha. apply dot_ext; auto using power_vec_final. Qed.

(** For any row x, of any sign and mass. *)
Lemma poisson_telescope x y t : stochastic a ->
  sum (seq 0 t) (fun s => dot Q x (power_vec a s y)) - INR t * dot Q p y * dot Q x (final a)
  = dot Q x (mat_vec a G y) - dot Q x (power_vec a t (mat_vec a G y))
    + sum (seq 0 t) (fun s => dot Q x (power_vec a s (residual y))).
Proof.
  intros Ha. induction t as [|t IH]; [simpl; ring|].
  enough (dot Q x (power_vec a t (residual y))
          = dot Q x (power_vec a t y) - dot Q p y * dot Q x (final a)
            + (dot Q x (power_vec a (S t) (mat_vec a G y))
               - dot Q x (power_vec a t (mat_vec a G y))))
    by (rewrite !sum_range_last, S_INR; lra).
  rewrite <- (dot_power_final x t Ha), power_vec_succ_r, !dot_power_vec.
  rewrite <- dot_scale_r, <- !dot_sub_r, <- dot_add_r. apply mean_ext. intros.
  rewrite residual_mat_vec by assumption. ring.
Qed.

Variables (K : vector -> Prop) (size : vector -> R).
Hypotheses (HK : backward_cone a K) (Hsize : bounds_norm a K size).
Let Ha := cone_stochastic a K HK.
Let Hbounded := dot_power_bounded a K HK size Hsize.

(** Equation (2). *)
Theorem poisson_average x y t : is_state a K x ->
  Rabs (sum (seq 0 t) (fun s => dot Q x (power_vec a s y)) - INR t * dot Q p y)
  <= 2 * size (mat_vec a G y) + INR t * size (residual y).
Proof.
  intros Hx. pose proof (poisson_telescope x y t Ha) as Htelescope.
  rewrite (proj1 Hx), Rmult_1_r in Htelescope. rewrite Htelescope.
  eapply Rle_trans; [apply Rabs_triang|]. apply Rplus_le_compat.
  - pose proof (Hbounded x 0 (mat_vec a G y) Hx) as Hfirst. simpl in Hfirst.
    pose proof (Hbounded x t (mat_vec a G y) Hx). apply Rabs_le. lra.
  - eapply Rle_trans; [apply sum_abs|]. rewrite <- (seq_length t 0) at 2.
    apply sum_le_const. intros. now apply Rabs_le, Hbounded.
Qed.

Variables (B : basis) (t : nat).
Hypotheses (HB : valid_basis a B) (Ht : (1 <= t)%nat).

Lemma entry_bias uv : In uv (entries B) ->
  Rabs (Hbar a B t uv - hankel (centre a p) uv)
  <= size (word_residual a p G (entry_word uv))
     + 2 / INR t * size (word_potential a G (entry_word uv)).
Proof.
  intros Huv. rewrite Hbar_cesaro by assumption.
  pose proof (poisson_average _ (backward a (entry_word uv)) t (initial_is_state a K HK))
    as Haverage%Rabs_le_between.
  pose proof (lt_0_INR t Ht). unfold hankel, centre, word_residual, word_potential.
  apply Rabs_le. split; apply (Rmult_le_reg_l (INR t)); try assumption; field_simplify; lra.
Qed.

Theorem bias_le :
  norm (entries B) (fun uv => Hbar a B t uv - hankel (centre a p) uv) <= bias_bound a size p G B t.
Proof.
  eapply Rle_trans; [apply norm_le_entrywise, entry_bias|].
  eapply Rle_trans; [apply norm_add; reflexivity|]. pose proof (lt_0_INR t Ht).
  rewrite norm_scale, Rabs_pos_eq by (left; apply Rdiv_lt_0_compat; lra).
  unfold bias_bound, lasting_bias, hankel. lra.
Qed.

Theorem mass_le_bound : mass a B t <= mass_bound a size p G B t.
Proof. apply sum_le. intros uv Hbias%entry_bias%Rabs_le_between. unfold hankel in *. lra. Qed.
End Poisson.

Lemma div_length_decreasing c t t' : 0 <= c -> (1 <= t <= t')%nat -> c / INR t' <= c / INR t.
Proof.
  intros Hc [Ht Hlater]. apply Rmult_le_compat_l, Rinv_le_contravar; auto using lt_0_INR, le_INR.
Qed.

Lemma bias_bound_decreasing a size p G B t t' :
  (1 <= t <= t')%nat -> bias_bound a size p G B t' <= bias_bound a size p G B t.
Proof.
  intros Ht. apply Rplus_le_compat_l, div_length_decreasing; [|assumption].
  apply Rmult_le_pos; [lra|apply norm_nonneg].
Qed.

Lemma mass_bound_decreasing a size p G B t t' : (forall y, 0 <= size y) ->
  (1 <= t <= t')%nat -> mass_bound a size p G B t' <= mass_bound a size p G B t.
Proof.
  intros Hsize Ht. apply sum_le. intros uv _.
  apply Rplus_le_compat_l, div_length_decreasing; [|assumption].
  apply Rmult_le_pos; [lra|apply Hsize].
Qed.

Theorem poisson : poisson_statement.
Proof.
  intros a K size p G t HK Hsize. eauto 6 using poisson_average, bias_le, mass_le_bound.
Qed.
