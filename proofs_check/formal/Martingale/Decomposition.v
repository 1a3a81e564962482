(** [project.martingale]: the split that Poisson's equation gives, and so the radius.

    T(x, q) holds what the windows already open will add on average, and g_w what the later ones
    will add beyond h. One step raises its mean by exactly h + ρ(q), so D has mean 0. *)
From Spectral Require Export Martingale.Radius.
From Spectral Require Import Variance.Poisson.

Section Decomposition.
Variables (a : automaton) (Ha : probabilistic a) (p : vector) (G : matrix).

Lemma expected_count_whole x : forall q w,
  (length w <= length x)%nat -> expected_count a x q w = begins w x.
Proof.
  induction x as [|s x IH]; intros q [|s' w] Hshort; simpl in *; rewrite ?begins_nil; try easy.
  rewrite begins_cons, IH by lia. reflexivity.
Qed.

Lemma expected_count_nil q w : In q (states a) -> expected_count a [] q w = backward a w q.
Proof. intros Hq. destruct w; [symmetry; now apply final_one|reflexivity]. Qed.

(** F(x, q) is the mean of F(xσ, q′). *)
Lemma expected_count_mean q x : In q (states a) -> forall w, word_over (nsymbols a) w ->
  hidden_mean a q (fun m => expected_count a (x ++ [fst m]) (snd m) w) = expected_count a x q w.
Proof.
  intros Hq. pose proof (mean_const _ _ (hidden_distribution a Ha q Hq)) as Hconst.
  induction x as [|s x IH]; (intros [|s' w]; [intros _; exact (Hconst 1)|]);
    intros [Hs' Hw]%word_over_cons; cbn [app expected_count].
  - rewrite hidden_mean_sum, (sum_single _ _ s'); auto; [|apply seq_NoDup|].
    + apply mat_vec_ext. intros j Hj. cbn [fst snd]. rewrite Nat.eqb_refl.
      now apply expected_count_nil.
    + intros s _ Hother. apply sum_zero. intros. cbn [fst].
      destruct (Nat.eqb_spec s' s); [congruence|ring].
  - destruct (Nat.eqb s' s); [now apply IH|apply Hconst].
Qed.

Lemma expected_total_mean c q uv : In q (states a) -> word_over (nsymbols a) (entry_word uv) ->
  hidden_mean a q (fun m => expected_total a G (c ++ [fst m]) (snd m) uv)
  = expected_total a G c q uv + hankel (centre a p) uv + word_residual a p G (entry_word uv) q.
Proof.
  intros Hq. unfold expected_total, hankel. set (w := entry_word uv). intros Hw.
  assert (Hpotential : hidden_mean a q (fun m => word_potential a G w (snd m))
                       = power_vec a 1 (word_potential a G w) q).
  { rewrite hidden_mean_sum by assumption. symmetry. apply mat_vec_kernel. }
  assert (Hopen : hidden_mean a q (fun m => sum (seq 0 (length (c ++ [fst m])))
                    (fun k => expected_count a (skipn k (c ++ [fst m])) (snd m) w))
                  = sum (seq 0 (S (length c))) (fun k => expected_count a (skipn k c) q w)).
  { unfold hidden_mean. erewrite mean_ext by (intros; now rewrite last_length).
    rewrite mean_sum. apply sum_ext. intros k Hk%in_range.
    rewrite <- expected_count_mean by assumption. apply mean_ext. intros m _.
    rewrite skipn_app. now replace (k - length c)%nat with O by lia. }
  unfold hidden_mean in *. rewrite mean_add, Hpotential, Hopen.
  rewrite sum_range_last, skipn_all, expected_count_nil by assumption.
  rewrite (poisson_identity a p G (backward a w) q Hq), final_one by assumption.
  unfold centre, word_residual, word_potential. ring.
Qed.

(** The oldest window is complete, and the others stay open. *)
Lemma expected_total_slide x q uv : x <> [] -> (length (entry_word uv) <= length x)%nat ->
  expected_total a G x q uv = begins (entry_word uv) x + expected_total a G (tl x) q uv.
Proof.
  intros Hx Hshort. destruct x as [|s x]; [easy|]. unfold expected_total, hankel. cbn [length tl].
  rewrite sum_range_first. cbn [skipn]. rewrite expected_count_whole by assumption. ring.
Qed.
End Decomposition.

Theorem martingale_lemma : martingale_lemma_statement.
Proof.
  intros a B p G Ha HB. split.
  - intros z uv Hz%possible_state Huv. unfold step_mean, window_increment. simpl.
    rewrite !mean_sub, !mean_const by now apply hidden_distribution.
    pose proof (expected_total_mean a Ha p G (fst z) _ uv Hz (entry_word_over a B uv HB Huv))
      as Hmean.
    unfold hidden_mean, window_residual, word in *. lra.
  - intros z m uv Hz _ Huv%entry_word_length.
    rewrite <- (full_window_length a B z m (window_positive a B HB) Hz) in Huv.
    unfold window_increment, window_potential, full_window in *.
    destruct z as [c q]. cbn [next window_chain fst snd] in *.
    rewrite (expected_total_slide a G (c ++ [fst m])); [ring|now destruct c|assumption].
Qed.

Theorem martingale : martingale_statement.
Proof.
  intros a B p G t delta b v Gamma varrho Delta Ha HB Ht Hdelta Hbounds Hchoice.
  exact (radius_from_split (entries B) (fun uv => uv) a B t Ha HB Ht (map_id _) _ _ _ _ _ _ _ _
           (martingale_lemma a B p G Ha HB) Hbounds delta Delta Hdelta Hchoice).
Qed.
