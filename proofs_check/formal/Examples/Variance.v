(** Poisson's equation and the variance radius, worked out by hand for one symbol's frequency.

    The repeater's kernel has the second eigenvalue λ = 1/2. So the count of a symbol has the
    long-run variance ¼(1 + λ)/(1 − λ) = 3/4 a step, and that is what the definitions give. *)
From Spectral Require Import Variance.Radius Examples.Signed.

Definition one_symbol : basis := {| prefixes := [[]]; suffixes := [[0%nat]] |}.
Definition uniform : vector := fun _ => 1 / 2.
Definition contrast : matrix := fun i j => if Nat.eqb i j then 1 else -1.

Local Notation size := (sup_norm repeater).
Local Notation cone := (orthant_cone _ repeater_probabilistic).
Local Notation norms := (orthant_bounds_norm _ repeater_probabilistic).

Example one_symbol_valid : valid_basis repeater one_symbol.
Proof. split; repeat constructor; easy. Qed.

Lemma repeater_sup_norm y c : Rabs (y 0%nat) = c -> Rabs (y 1%nat) = c -> sup_norm repeater y = c.
Proof.
  intros Hfirst Hsecond. unfold sup_norm, maximum. cbn. rewrite Hfirst, Hsecond.
  rewrite (Rmax_left c 0), Rmax_left; [lra..|]. rewrite <- Hfirst. apply Rabs_pos.
Qed.

Lemma norm_single {I} (i : I) x : 0 <= x i -> norm [i] x = x i.
Proof. intros Hpos. unfold norm. cbn. rewrite Rplus_0_r. now apply sqrt_square. Qed.

(** The other two terms of equation (1) already make up y. *)
Example poisson_identity_example y :
  mat_vec repeater (residual_matrix repeater uniform contrast) y 0%nat = 0.
Proof.
  pose proof (poisson_identity repeater uniform contrast y 0%nat (or_introl eq_refl)) as Hsplit.
  revert Hsplit. generalize (mat_vec repeater (residual_matrix repeater uniform contrast) y 0%nat).
  unfold uniform. cbn. intros. lra.
Qed.

(** This p and G solve Poisson's equation exactly. *)
Example no_residual y :
  sup_norm repeater (mat_vec repeater (residual_matrix repeater uniform contrast) y) = 0.
Proof.
  apply repeater_sup_norm; rewrite residual_mat_vec by (cbn; auto); unfold uniform; cbn;
    split_Rabs; lra.
Qed.

Example no_floor B : variance_floor repeater size uniform contrast B = 0.
Proof.
  unfold variance_floor, hankel, word_residual. rewrite sum_zero; [ring|].
  intros. rewrite no_residual. ring.
Qed.

Example symbol_centre : centre repeater uniform [0%nat] = 1 / 2.
Proof. unfold uniform. cbn. lra. Qed.

Example symbol_potential : sup_norm repeater (word_potential repeater contrast [0%nat]) = 1 / 2.
Proof. apply repeater_sup_norm; cbn; split_Rabs; lra. Qed.

Example symbol_covariance i :
  In i (states repeater) -> covariance repeater uniform contrast one_symbol i = 3 / 4.
Proof. intros [<-|[<-|[]]]; unfold covariance, word_covariance, hankel, uniform; cbn; lra. Qed.

Example symbol_bias t : bias_bound repeater size uniform contrast one_symbol t = 1 / INR t.
Proof.
  unfold bias_bound, lasting_bias. change (entries one_symbol) with [(@nil nat, [0%nat])].
  rewrite !norm_single by apply sup_norm_nonneg. unfold hankel, word_residual.
  cbn [entry_word fst snd app]. rewrite no_residual, symbol_potential. lra.
Qed.

Example symbol_radius t delta :
  variance_radius repeater size uniform contrast one_symbol t delta
  = (2 + sqrt (4 + 3 / 4 * INR t)) / (INR t * sqrt delta).
Proof.
  assert (Hentries : proper_entries one_symbol = [([], [0%nat])]) by reflexivity.
  assert (Hboundary : variance_boundary repeater size uniform contrast one_symbol = 2).
  { unfold variance_boundary. rewrite Hentries, !norm_single; unfold hankel;
      cbn [entry_word fst snd app]; rewrite ?symbol_centre, ?symbol_potential; [|lra..].
    cbn. rewrite sqrt_1. lra. }
  assert (Hrate : variance_rate repeater size uniform contrast one_symbol = 3 / 4).
  { unfold variance_rate.
    rewrite no_residual, (dot_ext _ _ _ _ _ (fun _ _ => eq_refl) symbol_covariance).
    unfold uniform. cbn. rewrite Rmax_right; lra. }
  assert (Hoffset : variance_offset repeater size uniform contrast one_symbol = 0).
  { unfold variance_offset. rewrite (repeater_sup_norm _ 0); [ring|..];
      rewrite (mat_vec_ext _ _ _ _ _ symbol_covariance); cbn; split_Rabs; lra. }
  unfold variance_radius, variance_growth. rewrite Hboundary, no_floor, Hrate, Hoffset.
  do 3 f_equal. ring.
Qed.

Example poisson_example t : (1 <= t)%nat ->
  norm (entries one_symbol)
       (fun uv => Hbar repeater one_symbol t uv - hankel (centre repeater uniform) uv)
  <= 1 / INR t.
Proof.
  intros Ht. rewrite <- symbol_bias.
  apply (poisson _ _ _ uniform contrast t cone norms); auto using one_symbol_valid.
Qed.

Example variance_example t delta : (1 <= t)%nat -> 0 < delta ->
  let r := (2 + sqrt (4 + 3 / 4 * INR t)) / (INR t * sqrt delta) in
  is_radius repeater one_symbol t delta r /\
  is_any_start_radius repeater one_symbol t delta (r + 1 / INR t).
Proof.
  intros Ht Hdelta. cbv zeta. rewrite <- symbol_radius, <- symbol_bias.
  destruct (variance _ _ _ uniform contrast _ _ _ cone norms one_symbol_valid Ht Hdelta)
    as (_ & Hradius & Hany_start & _).
  split; [exact Hradius|]. intros start Hstart.
  apply Hany_start, orthant_state; auto using repeater_probabilistic.
Qed.

(** The spinner has a bound on its norm too, so it has a variance radius. *)
Example signed_variance t : (1 <= t)%nat ->
  is_radius spinner short_words t (1 / 20)
    (variance_radius spinner lorentz_norm (initial spinner) contrast short_words t (1 / 20)).
Proof.
  intros Ht. apply (variance _ _ _ _ _ _ _ _ spinner_cone spinner_bounds_norm); [|assumption|lra].
  apply short_words_valid. cbn. lia.
Qed.
