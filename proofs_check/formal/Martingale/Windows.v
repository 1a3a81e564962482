(** The chain of (last L − 1 symbols, hidden state) generates the automaton's trajectories.

    After L − 1 symbols the pair is one that can occur. So a bound on a mean that holds from each
    such pair holds for the trajectory, whatever the start. *)
From Spectral Require Export Automata.Hankel Probability.Process.

Section Hidden.
Variables (a : automaton) (Ha : probabilistic a).
Notation Q := (states a).

Lemma in_hidden_moves q s j :
  In (s, j) (hidden_moves a q) <-> In s (symbols a) /\ In j Q /\ 0 < transition a s q j.
Proof.
  unfold hidden_moves. rewrite filter_In, in_prod_iff. simpl.
  destruct (Rlt_dec _ _); intuition discriminate.
Qed.

Lemma leads_state q w q' : In q Q -> leads a q w q' -> In q' Q.
Proof.
  revert q. induction w as [|s w IH]; simpl; [congruence|].
  intros q _ (j & Hmove%in_hidden_moves & Hrest). now apply (IH j).
Qed.

Lemma leads_snoc q w s q' :
  leads a q (w ++ [s]) q' <-> exists j, leads a q w j /\ In (s, q') (hidden_moves a j).
Proof.
  revert q. induction w as [|s' w IH]; intros q; simpl.
  - split; [intros (j & Hmove & ->)|intros (j & -> & Hmove)]; eauto.
  - setoid_rewrite IH. clear. firstorder.
Qed.

Definition hidden_mean q := mean (hidden_moves a q) (fun m => transition a (fst m) q (snd m)).

Lemma hidden_mean_sum q f : In q Q ->
  hidden_mean q f = sum (symbols a) (fun s => mat_vec a (transition a s) (fun j => f (s, j)) q).
Proof.
  intros Hq. unfold hidden_mean, mean, hidden_moves.
  rewrite sum_filter; [now rewrite sum_list_prod|].
  intros [s j] [Hs Hj]%in_prod_iff. simpl. destruct (Rlt_dec _ _); [discriminate|].
  pose proof (transition_nonneg a Ha s q j Hs Hq Hj). intros _. apply Rmult_eq_0_compat_r. lra.
Qed.

Lemma hidden_distribution q : In q Q ->
  distribution (hidden_moves a q) (fun m => transition a (fst m) q (snd m)).
Proof.
  intros Hq. split.
  - intros [s j] Hmove%in_hidden_moves. now left.
  - transitivity (hidden_mean q (fun _ => 1)); [apply sum_ext; intros; ring|].
    rewrite hidden_mean_sum, <- mat_vec_kernel by assumption.
    now apply mean_const, kernel_distribution.
Qed.

(** The mean of f over the next t symbols, from the hidden state q. *)
Definition Expect_from q t := mean (words (nsymbols a) t) (fun w => backward a w q).

Lemma Expect_from_zero q f : In q Q -> Expect_from q 0 f = f [].
Proof. intros Hq. unfold Expect_from, mean. cbn. rewrite final_one by assumption. ring. Qed.

Lemma Expect_from_succ q t f : In q Q ->
  Expect_from q (S t) f = hidden_mean q (fun m => Expect_from (snd m) t (fun w => f (fst m :: w))).
Proof.
  intros Hq. rewrite hidden_mean_sum by assumption. unfold Expect_from, mean.
  rewrite sum_words_cons. apply sum_ext. intros s _. unfold mat_vec. rewrite sum_weighted_swap.
  apply sum_ext. intros w _. cbn. unfold mat_vec at 1. rewrite <- sum_scale_r.
  apply sum_ext. intros. apply Rmult_assoc.
Qed.

Lemma Expect_by_start start t f :
  Expect (starting_at a start) t f = mean Q start (fun q => Expect_from q t f).
Proof.
  unfold Expect, Expect_from, mean. rewrite sum_weighted_swap. apply sum_ext. intros w _.
  rewrite weight_starting_at. unfold dot. rewrite <- sum_scale_r. apply sum_ext. intros. ring.
Qed.

Lemma Expect_from_le t bound k : forall f q, In q Q ->
  (forall c j, length c = k -> leads a q c j -> Expect_from j t (fun w => f (c ++ w)) <= bound) ->
  Expect_from q (k + t) f <= bound.
Proof.
  induction k as [|k IH]; intros f q Hq Hlater; [now apply (Hlater [])|].
  cbn [Nat.add]. rewrite Expect_from_succ by assumption.
  apply mean_le_const; [now apply hidden_distribution|]. intros [s j] Hmove.
  apply IH; [now apply in_hidden_moves in Hmove|]. intros c j' Hlength Hleads.
  apply (Hlater (s :: c)); simpl; eauto.
Qed.

(** * The chain *)

Variable B : basis.
Notation Z := (window_chain a B).

Lemma possible_state z : possible Z z -> In (snd z) Q.
Proof. intros (_ & q & Hq & Hleads). eauto using leads_state. Qed.

Lemma full_window_length z m :
  (1 <= window B)%nat -> possible Z z -> length (full_window z m) = window B.
Proof.
  destruct z as [c q]. intros HL [Hlength _]. unfold full_window. simpl in *.
  rewrite last_length. lia.
Qed.

Theorem window_chain_lawful : lawful Z.
Proof.
  split.
  - intros z Hz%possible_state. now apply hidden_distribution.
  - intros [c q] [s j] (Hlength & first & Hfirst & Hleads) Hmove. simpl in *.
    assert (Hlonger : leads a first (c ++ [s]) j) by (apply leads_snoc; eauto).
    assert (Hsize : length (c ++ [s]) = S (window B - 1)) by (rewrite app_length; simpl; lia).
    destruct (c ++ [s]) as [|oldest rest]; [discriminate|].
    destruct Hlonger as (second & (_ & Hsecond & _)%in_hidden_moves & Hrest). simpl in *. eauto.
Qed.

Definition trajectory_of (z : word * nat) (path : list (nat * nat)) : word := fst z ++ map fst path.

Lemma Expect_window_paths t : forall z f, possible Z z ->
  Expect_paths Z t z (fun path => f (map fst path)) = Expect_from (snd z) t f.
Proof.
  induction t as [|t IH]; intros z f Hz.
  - now rewrite Expect_paths_zero, Expect_from_zero by now apply possible_state.
  - rewrite Expect_paths_succ, Expect_from_succ by now apply possible_state.
    apply mean_ext. intros m Hm.
    now apply (IH (next Z z m) (fun w => f (fst m :: w))), window_chain_lawful.
Qed.

Theorem Expect_le_from_pairs start t f bound : distribution Q start ->
  (forall z, possible Z z -> Expect_paths Z t z (fun path => f (trajectory_of z path)) <= bound) ->
  Expect (starting_at a start) (horizon B t) f <= bound.
Proof.
  intros Hstart Hpairs. rewrite Expect_by_start. apply mean_le_const; [assumption|]. intros q Hq.
  unfold horizon. rewrite Nat.add_comm. apply Expect_from_le; [assumption|].
  intros c j Hlength Hleads. assert (Hz : possible Z (c, j)) by (simpl; eauto).
  rewrite <- (Expect_window_paths t (c, j)) by assumption. now apply Hpairs.
Qed.

(** Each move completes one window, so the moves count what Ĥ counts. *)
Theorem windows_count w h : (1 <= window B)%nat -> (length w <= window B)%nat ->
  forall t z path, possible Z z -> In path (paths Z t z) ->
  along Z (fun z m => begins w (full_window z m) - h) z path
  = sum (seq 0 t) (fun s => begins w (skipn s (trajectory_of z path))) - INR t * h.
Proof.
  intros HL Hw. apply (paths_induction Z window_chain_lawful); [simpl; intros; ring|].
  intros t z m path Hz _ IH. cbn [along]. rewrite IH, sum_range_first, S_INR.
  replace (trajectory_of z (m :: path)) with (full_window z m ++ map fst path)
    by apply app_assoc_reverse.
  change (trajectory_of (next Z z m) path) with (tl (full_window z m) ++ map fst path).
  pose proof (full_window_length z m HL Hz) as Hlength. rewrite skipn_O, begins_app by lia.
  destruct (full_window z m); simpl in *; [lia|ring].
Qed.
End Hidden.
