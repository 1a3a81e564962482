(** The audits' e-process is valid at every horizon.

    An alarm at the word w means f(w) ≤ δ·q(w). The first alarms of different trajectories are
    words of which none extends another, so their q-masses add up to at most 1, and their
    probabilities to at most δ. This is Ville's inequality, proved by induction on the horizon. *)
From Spectral Require Export Variance.States.

Section Laws.
Variable k : nat.
Notation over := (word_over k).

Lemma over_split n w : over w -> over (firstn n w) /\ over (skipn n w).
Proof. intros Hw. apply word_over_app. now rewrite firstn_skipn. Qed.

Lemma sum_words_after T u f :
  sum (words k (S T)) (fun v => f (u ++ v))
  = sum (seq 0 k) (fun s => sum (words k T) (fun v => f ((u ++ [s]) ++ v))).
Proof. rewrite sum_words_cons. do 2 (apply sum_ext; intros). now rewrite <- app_assoc. Qed.

Lemma law_is_sub_law f : word_process k f -> sub_law k f.
Proof. intros [Hpos Hempty Hstep]. split; [assumption|lra|right; auto]. Qed.

Lemma sub_law_extensions q T : sub_law k q ->
  forall u, over u -> sum (words k T) (fun v => q (u ++ v)) <= q u.
Proof.
  intros Hq. induction T as [|T IH]; intros u Hu.
  - simpl. rewrite app_nil_r. lra.
  - rewrite sum_words_after. eapply Rle_trans; [|now apply (sub_law_step k)].
    apply sum_le. auto using word_over_snoc.
Qed.

Section Validity.
Variables (f q : word -> R) (delta : R).
Hypotheses (Hf : word_process k f) (Hq : sub_law k q) (Hdelta : 0 < delta).

(** The mass of the extensions of u along which f falls to δ·q. *)
Lemma crossing_mass T : forall u, over u ->
  sum (words k T) (fun v =>
    f (u ++ v) * indicator (exists n, f (u ++ firstn n v) <= delta * q (u ++ firstn n v)))
  <= delta * q u.
Proof.
  induction T as [|T IH]; intros u Hu.
  - pose proof (sub_law_nonneg k q Hq u Hu). simpl. rewrite app_nil_r.
    set (crossed := exists n, _).
    destruct (indicator_cases crossed) as [[[n Hcrossed] ->]|[_ ->]]; [|nra].
    rewrite firstn_nil, app_nil_r in Hcrossed. lra.
  - destruct (Rle_dec (f u) (delta * q u)) as [Hcrossed|Hnot_yet].
    + eapply Rle_trans; [|exact Hcrossed].
      eapply Rle_trans; [|apply (sub_law_extensions f (S T)); auto using law_is_sub_law].
      apply sum_le. intros v [_ Hv]%in_words. rewrite <- Rmult_1_r.
      apply Rmult_le_compat_l; [now apply Hf, word_over_app|apply indicator_range].
    + eapply Rle_trans; [|apply Rmult_le_compat_l; [lra|now apply (sub_law_step k)]].
      rewrite sum_words_cons, <- sum_scale_l. apply sum_le. intros s Hs.
      eapply Rle_trans; [|now apply IH, word_over_snoc]. apply sum_le. intros v [_ Hv]%in_words.
      change (s :: v) with ([s] ++ v) at 1. rewrite app_assoc.
      apply Rmult_le_compat_l; [apply Hf, word_over_app; auto using word_over_snoc|].
      apply indicator_le. intros [[|n] Hcrossed]; simpl in Hcrossed.
      * now rewrite app_nil_r in Hcrossed.
      * exists n. now rewrite <- app_assoc.
Qed.

Variable M : word -> R.
Hypothesis HM : forall w, over w -> f w <= M w.

Lemma weighted_evidence_le w : over w -> f w * (q w / M w) <= q w.
Proof.
  intros Hw. pose proof (sub_law_nonneg k q Hq w Hw). pose proof (HM w Hw).
  destruct (prefix_nonneg k f Hf w Hw) as [Hpos| <-]; [|lra].
  apply (Rmult_le_reg_r (M w)); [lra|]. field_simplify; nra.
Qed.

Theorem evidence_mean T : mean (words k T) f (fun w => q w / M w) <= 1.
Proof.
  eapply Rle_trans; [|apply (sub_law_empty k q Hq)].
  eapply Rle_trans; [|apply (sub_law_extensions q T Hq []), Forall_nil].
  apply sum_le. intros w [_ Hw]%in_words. now apply weighted_evidence_le.
Qed.

Lemma alarm_crosses w : over w -> M w = 0 \/ 1 / delta <= q w / M w -> f w <= delta * q w.
Proof.
  intros Hw [Hzero|Hlarge].
  - pose proof (sub_law_nonneg k q Hq w Hw). pose proof (HM w Hw). nra.
  - apply (Rmult_le_compat_l (f w)) in Hlarge; [|now apply Hf].
    pose proof (weighted_evidence_le w Hw).
    replace (f w) with (delta * (f w * (1 / delta))) by (field; lra).
    apply Rmult_le_compat_l; lra.
Qed.

Theorem alarm_chance T : chance (words k T) f (alarm q M delta) <= delta.
Proof.
  apply Rle_trans with (delta * q []); [|pose proof (sub_law_empty k q Hq); nra].
  eapply Rle_trans; [|apply (crossing_mass T []), Forall_nil].
  apply sum_le. intros w [_ Hw]%in_words. apply Rmult_le_compat_l; [now apply Hf|].
  apply indicator_le. intros [n Halarm]. exists n.
  apply alarm_crosses; [now apply over_split|assumption].
Qed.
End Validity.

(** * Ways to make q *)

Lemma product_of_bets_snoc w s :
  forall bet, product_of_bets bet (w ++ [s]) = product_of_bets bet w * bet w s.
Proof. induction w as [|first w IH]; intros bet; simpl; [|rewrite IH]; ring. Qed.

Theorem bets_sub_law bet :
  (forall past, over past ->
     (forall s, (s < k)%nat -> 0 <= bet past s) /\ sum (seq 0 k) (bet past) <= 1) ->
  sub_law k (product_of_bets bet).
Proof.
  intros Hbet. assert (Hpos : forall w, over w -> 0 <= product_of_bets bet w).
  { induction w as [|s w IH] using rev_ind; [simpl; lra|].
    intros [Hw Hs%Forall_inv]%word_over_app. rewrite product_of_bets_snoc.
    apply Rmult_le_pos; [now apply IH|now apply Hbet]. }
  split; [assumption|apply Rle_refl|]. intros w Hw.
  rewrite (sum_ext _ _ _ (fun s _ => product_of_bets_snoc w s bet)), sum_scale_l, <- Rmult_1_r.
  apply Rmult_le_compat_l; [now apply Hpos|now apply Hbet].
Qed.

Theorem mixture_sub_law X (bettors : list X) share q :
  (forall x, In x bettors -> 0 <= share x /\ sub_law k (q x)) -> sum bettors share <= 1 ->
  sub_law k (fun w => sum bettors (fun x => share x * q x w)).
Proof.
  intros Hall Htotal. split.
  - intros w Hw. apply sum_nonneg. intros x [Hshare Hq]%Hall.
    apply Rmult_le_pos; [assumption|now apply Hq].
  - eapply Rle_trans; [|exact Htotal]. apply sum_le. intros x [Hshare [_ Hempty _]]%Hall. nra.
  - intros w Hw. rewrite <- sum_weighted_swap. apply sum_le. intros x [Hshare Hq]%Hall.
    apply Rmult_le_compat_l; [assumption|now apply Hq].
Qed.

(** * Several runs *)

(** One more symbol either lies in the first run, or extends the later runs. *)
Lemma over_runs_step t later g w :
  sum (seq 0 k) (fun s => over_runs (t :: later) g (w ++ [s]))
  = if (length w <? t)%nat then sum (seq 0 k) (fun s => g [] (w ++ [s]))
    else g [] (firstn t w) * sum (seq 0 k) (fun s =>
           over_runs later (fun runs => g (firstn t w :: runs)) (skipn t w ++ [s])).
Proof.
  rewrite <- sum_scale_l. destruct (Nat.ltb_spec (length w) t); apply sum_ext; intros s _.
  all: cbn [over_runs]; rewrite app_length; cbn [length].
  all: destruct (Nat.leb_spec (length w + 1) t); try (lia || reflexivity).
  rewrite firstn_app, skipn_app. replace (t - length w)%nat with O by lia.
  cbn [firstn skipn]. now rewrite app_nil_r.
Qed.

Lemma over_runs_le lengths : forall f M,
  (forall runs w, Forall over runs -> over w -> 0 <= f runs w <= M runs w) ->
  forall w, over w -> 0 <= over_runs lengths f w <= over_runs lengths M w.
Proof.
  induction lengths as [|t later IH]; intros f M Hle w Hw; simpl; [auto|].
  destruct (length w <=? t)%nat; [auto|]. destruct (over_split t w Hw) as [Hfirst Hrest].
  destruct (Hle [] (firstn t w)); auto.
  destruct (IH (fun runs => f (firstn t w :: runs)) (fun runs => M (firstn t w :: runs)))
    with (skipn t w); auto using Rmult_le_pos, Rmult_le_compat.
Qed.

Theorem over_runs_sub_law lengths : forall q,
  (forall runs, Forall over runs -> sub_law k (q runs)) -> sub_law k (over_runs lengths q).
Proof.
  induction lengths as [|t later IH]; intros q Hq; [now apply Hq|].
  pose proof (Hq [] (Forall_nil _)) as Hfirst. split; [|apply Hfirst|].
  - apply (over_runs_le _ q q). intros. split; [now apply Hq|lra].
  - intros w Hw. rewrite over_runs_step. cbn [over_runs].
    destruct (over_split t w Hw) as [Hhead Hrest].
    assert (Hlater : sub_law k (over_runs later (fun runs => q (firstn t w :: runs)))) by auto.
    pose proof (sub_law_step _ _ Hlater _ Hrest) as Hstep.
    pose proof (sub_law_nonneg _ _ Hfirst _ Hhead) as Hpos.
    destruct (Nat.ltb_spec (length w) t), (Nat.leb_spec (length w) t); try lia.
    + now apply Hfirst.
    + pose proof (sub_law_empty _ _ Hlater). rewrite skipn_all2, firstn_all2 in * by lia. nra.
    + now apply Rmult_le_compat_l.
Qed.

Theorem over_runs_law lengths : forall f,
  (forall runs, Forall over runs -> word_process k (f runs)) ->
  word_process k (over_runs lengths f).
Proof.
  induction lengths as [|t later IH]; intros f Hf; [now apply Hf|].
  pose proof (Hf [] (Forall_nil _)) as Hfirst. split; [|apply Hfirst|].
  - apply over_runs_sub_law. auto using law_is_sub_law.
  - intros w Hw. rewrite over_runs_step. cbn [over_runs].
    destruct (over_split t w Hw) as [Hhead Hrest].
    assert (Hlater : word_process k (over_runs later (fun runs => f (firstn t w :: runs)))) by auto.
    rewrite (prefix_extends _ _ Hlater _ Hrest).
    destruct (Nat.ltb_spec (length w) t), (Nat.leb_spec (length w) t); try lia.
    + now apply Hfirst.
    + rewrite skipn_all2, (prefix_empty _ _ Hlater), firstn_all2 by lia. ring.
    + reflexivity.
Qed.
End Laws.

(** * Automata *)

Lemma weight_le_best_state a w : probabilistic a -> weight a w <= best_state_weight a w.
Proof.
  intros Ha. apply (mean_le_const _ _ (initial_distribution a Ha)).
  intros i Hi. apply (le_maximum _ _ i _ Hi), Rle_refl.
Qed.

Theorem alarm_chance_any_start a start q T delta :
  probabilistic a -> distribution (states a) start -> sub_law (nsymbols a) q -> 0 < delta ->
  Prob (starting_at a start) T (alarm q (best_state_weight a) delta) <= delta.
Proof.
  intros Ha Hstart Hq Hdelta. apply alarm_chance; [|assumption..|].
  - now apply stochastic_process, probabilistic_stochastic, probabilistic_starting_at.
  - intros w _. now apply (weight_le_best_state (starting_at a start)), probabilistic_starting_at.
Qed.

Theorem alarm_chance_any_state a K start q M T delta :
  backward_cone a K -> is_state a K start -> sub_law (nsymbols a) q -> 0 < delta ->
  (forall w, word_over (nsymbols a) w -> K (fun i => M w * final a i - backward a w i)) ->
  Prob (starting_at a start) T (alarm q M delta) <= delta.
Proof.
  intros HK Hstart Hq Hdelta HM. apply alarm_chance; [|assumption..|].
  - now apply stochastic_process, (cone_stochastic _ K), cone_starting_at.
  - intros w Habove%HM%Hstart. rewrite dot_sub_r, dot_scale_r, (proj1 Hstart) in Habove.
    rewrite weight_starting_at. lra.
Qed.

Theorem eprocess : eprocess_statement.
Proof.
  split; [intros; split; [now apply evidence_mean|now apply alarm_chance]|].
  split; [exact stochastic_process|]. split; [exact alarm_chance_any_start|].
  split; [exact alarm_chance_any_state|]. split; [exact bets_sub_law|].
  split; [exact mixture_sub_law|].
  intros k lengths f q M T delta Hdelta Hruns.
  assert (Hlaw : word_process k (over_runs lengths f)) by apply over_runs_law, Hruns.
  split; [assumption|]. apply alarm_chance; [assumption|apply over_runs_sub_law, Hruns|assumption|].
  apply over_runs_le. intros runs w (Hf & _ & HM)%Hruns Hw. split; [now apply Hf|now apply HM].
Qed.
