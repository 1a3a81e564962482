(** What one window, and one symbol, can do to the block Ĥ (step 1 of Theorem 3's proof).

    A window adds 1 to at most one entry for each pair of lengths, so the mass is at most N.
    A symbol lies in at most L windows, so it moves Ĥ by at most L√d/t in the Frobenius norm. *)
From Spectral Require Export Automata.Hankel Mixing.Lipschitz.

(** * One window *)

Lemma prefix_hits ws x : NoDup ws -> sum ws (fun w => begins w x) <= INR (length_count ws).
Proof.
  intros Hdistinct. unfold length_count. set (lengths := nodup _ _).
  apply Rle_trans with (sum ws (fun w => sum lengths (fun l => indicator (firstn l x = w)))).
  - apply sum_le. intros w Hw. apply (term_le_sum _ (fun l => indicator (firstn l x = w))).
    + intros. apply indicator_range.
    + now apply nodup_In, in_map.
  - rewrite sum_swap, <- (Rmult_1_r (INR _)). apply sum_le_const. intros l _.
    destruct (in_dec (list_eq_dec Nat.eq_dec) (firstn l x) ws) as [Hin|Hout].
    + rewrite (sum_single _ _ _ Hdistinct Hin); [apply indicator_range|].
      auto using indicator_false.
    + rewrite sum_zero; [lra|]. intros w Hw. apply indicator_false. now intros <-.
Qed.

Lemma begins_both u v x : begins (u ++ v) x = begins u x * begins v (skipn (length u) x).
Proof.
  revert x. induction u as [|s u IH]; intros x; [rewrite begins_nil; simpl; ring|].
  destruct x as [|s' x]; cbn [app length skipn].
  - unfold begins at 1 2. rewrite !indicator_false by easy. ring.
  - rewrite !begins_cons, IH. destruct (Nat.eqb s s'); ring.
Qed.

Theorem window_hits a B x : valid_basis a B ->
  sum (entries B) (fun uv => begins (entry_word uv) x) <= INR (length_pairs B).
Proof.
  intros HB. unfold entries, length_pairs. rewrite sum_list_prod, mult_INR.
  eapply Rle_trans; [|apply Rmult_le_compat_r, (prefix_hits _ x), HB; apply pos_INR].
  rewrite <- sum_scale_r. apply sum_le. intros u _.
  erewrite sum_ext by (intros; apply begins_both). cbn [fst snd]. rewrite sum_scale_l.
  apply Rmult_le_compat_l; [apply begins_range|apply prefix_hits, HB].
Qed.

Lemma window_change a B x x' : valid_basis a B ->
  norm (entries B) (fun uv => begins (entry_word uv) x - begins (entry_word uv) x')
  <= sqrt (INR (dimension B)).
Proof.
  intros HB. apply sqrt_le_1_alt. unfold dimension, dot. apply Nat.min_case.
  - rewrite <- prod_length, <- (Rmult_1_r (INR _)). apply sum_le_const. intros uv _.
    unfold begins. do 2 (edestruct indicator_cases as [[_ ->]|[_ ->]]; try lra).
  - pose proof (window_hits a B x HB) as Hx. pose proof (window_hits a B x' HB) as Hx'.
    apply Rle_trans with (sum (entries B) (fun uv => begins (entry_word uv) x
                                                     + begins (entry_word uv) x')).
    + apply sum_le. intros uv _.
      unfold begins. do 2 (edestruct indicator_cases as [[_ ->]|[_ ->]]; try lra).
    + rewrite sum_add, mult_INR. simpl INR. lra.
Qed.

Lemma dimension_positive a B : valid_basis a B -> (1 <= dimension B)%nat.
Proof.
  assert (Hcount : forall ws, ws <> [] -> (1 <= length ws /\ 1 <= length_count ws)%nat).
  { intros [|w ws] Hnonempty; [easy|]. split; [simpl; lia|].
    apply (NoDup_incl_length (l := [length w])); [now repeat constructor|].
    intros l [<-|[]]. apply nodup_In. now left. }
  intros HB. pose proof (Hcount _ (prefixes_nonempty a B HB)).
  pose proof (Hcount _ (suffixes_nonempty a B HB)).
  apply Nat.min_glb; unfold length_pairs; nia.
Qed.

Theorem mass_le_length_pairs a B t :
  stochastic a -> valid_basis a B -> (1 <= t)%nat -> mass a B t <= INR (length_pairs B).
Proof.
  intros Ha HB Ht%lt_0_INR. unfold mass, Hbar, Expect. rewrite <- mean_sum.
  apply mean_le_const; [now apply weight_distribution|]. intros x _.
  unfold Hhat, frequency, Rdiv. rewrite sum_scale_r, sum_swap.
  apply (Rmult_le_reg_l _ _ _ Ht). field_simplify; [|lra].
  rewrite <- (seq_length t 0) at 2. apply sum_le_const. intros. now apply (window_hits a).
Qed.

(** * One symbol *)

Lemma begins_elsewhere u x x' v : forall s w, (length u < s \/ s + length w <= length u)%nat ->
  begins w (skipn s (u ++ x :: v)) = begins w (skipn s (u ++ x' :: v)).
Proof.
  intros s w [Hafter|Hbefore]; rewrite !skipn_app.
  - destruct (s - length u)%nat eqn:Hrest; [lia|reflexivity].
  - rewrite !begins_app; rewrite ?skipn_length; auto; lia.
Qed.

(** At most L windows of length L cover a given place. *)
Lemma sum_covering t L place h c : 0 <= c -> (forall s, h s <= c) ->
  (forall s, (place < s \/ s + L <= place)%nat -> h s = 0) -> sum (seq 0 t) h <= INR L * c.
Proof.
  intros Hc Hbounded Helsewhere.
  apply Rle_trans with (INR (Nat.min t (S place) - (S place - L)) * c).
  2: { apply Rmult_le_compat_r, le_INR; [assumption|lia]. }
  induction t as [|t IH]; [simpl; lra|]. rewrite sum_range_last.
  set (count := (Nat.min t (S place) - (S place - L))%nat) in IH.
  assert (Hcases : ((place < t \/ t + L <= place) \/ t <= place < t + L)%nat) by lia.
  destruct Hcases as [Houtside|Hinside].
  - rewrite (Helsewhere t Houtside). replace (Nat.min (S t) _ - _)%nat with count by lia. lra.
  - replace (Nat.min (S t) _ - _)%nat with (S count) by lia.
    rewrite S_INR. specialize (Hbounded t). lra.
Qed.

Lemma frequency_change t w x x' :
  frequency t w x - frequency t w x'
  = / INR t * sum (seq 0 t) (fun s => begins w (skipn s x) - begins w (skipn s x')).
Proof. unfold frequency, Rdiv. rewrite sum_sub. ring. Qed.

Theorem frequency_lipschitz k T t w :
  (1 <= t)%nat -> lipschitz k T (INR (length w) / INR t) (frequency t w).
Proof.
  intros Ht%lt_0_INR%Rinv_0_lt_compat. apply lipschitz_le. intros u x x' v _ _.
  rewrite frequency_change, Rmult_comm. apply Rmult_le_compat_r; [lra|].
  rewrite <- (Rmult_1_r (INR _)). apply (sum_covering _ _ (length u)); [lra|intros s..].
  - pose proof (begins_range w (skipn s (u ++ x :: v))).
    pose proof (begins_range w (skipn s (u ++ x' :: v))). lra.
  - intros Houtside. rewrite (begins_elsewhere u x x' v s w Houtside). ring.
Qed.

Theorem error_lipschitz a B T t centre : valid_basis a B -> (1 <= t)%nat ->
  lipschitz (nsymbols a) T (INR (window B) * sqrt (INR (dimension B)) / INR t)
    (fun x => norm (entries B) (fun uv => Hhat t x uv - centre uv)).
Proof.
  intros HB Ht%lt_0_INR%Rinv_0_lt_compat. apply lipschitz_le. intros u x x' v _ _.
  set (y := u ++ x :: v). set (y' := u ++ x' :: v).
  set (change s uv := begins (entry_word uv) (skipn s y) - begins (entry_word uv) (skipn s y')).
  assert (Htriangle : norm (entries B) (fun uv => Hhat t y uv - centre uv)
    <= norm (entries B) (fun uv => Hhat t y' uv - centre uv)
       + norm (entries B) (fun uv => / INR t * sum (seq 0 t) (fun s => change s uv))).
  { apply norm_add. intros uv _. unfold change, Hhat. rewrite <- frequency_change. ring. }
  rewrite norm_scale, Rabs_pos_eq in Htriangle by lra.
  enough (Hchange : norm (entries B) (fun uv => sum (seq 0 t) (fun s => change s uv))
                    <= INR (window B) * sqrt (INR (dimension B))).
  { apply (Rmult_le_compat_l (/ INR t)) in Hchange; lra. }
  eapply Rle_trans; [apply norm_sum|]. apply (sum_covering _ _ (length u)); [apply sqrt_pos| |].
  - intros s. now apply (window_change a).
  - intros s Houtside. rewrite <- (norm_zero (entries B)). apply norm_ext.
    intros uv Huv%entry_word_length. apply Rminus_diag_eq, begins_elsewhere. lia.
Qed.
