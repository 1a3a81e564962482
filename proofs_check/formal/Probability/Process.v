(** The law of a process's paths, sums along a path, and Ville's inequality.

    Each proof is an induction on the number of steps, by conditioning on the first move. *)
From Spectral Require Export Probability.Mean.

Section Paths.
Context {State Move : Type} (P : process State Move).

Definition Expect_paths t z := mean (paths P t z) (path_chance P z).

Lemma Expect_paths_zero z f : Expect_paths 0 z f = f [].
Proof. unfold Expect_paths, mean. simpl. ring. Qed.

Lemma Expect_paths_succ t z f :
  Expect_paths (S t) z f
  = step_mean P z (fun m => Expect_paths t (next P z m) (fun path => f (m :: path))).
Proof.
  unfold Expect_paths, step_mean, mean. simpl. rewrite sum_flat_map. apply sum_ext. intros m _.
  rewrite sum_map, <- sum_scale_l. apply sum_ext. intros. simpl. ring.
Qed.

Hypothesis HP : lawful P.

(** Induction over the paths from a possible state. *)
Lemma paths_induction (claim : nat -> State -> list Move -> Prop) :
  (forall z, possible P z -> claim O z []) ->
  (forall t z m path, possible P z -> In m (moves P z) ->
     claim t (next P z m) path -> claim (S t) z (m :: path)) ->
  forall t z path, possible P z -> In path (paths P t z) -> claim t z path.
Proof.
  intros Hnil Hcons. induction t as [|t IH]; intros z path Hz Hpath.
  - destruct Hpath as [<-|[]]. auto.
  - apply in_flat_map in Hpath as (m & Hm & (rest & <- & Hrest)%in_map_iff).
    auto using next_possible.
Qed.

Lemma path_end_possible :
  forall t z path, possible P z -> In path (paths P t z) -> possible P (path_end P z path).
Proof. apply paths_induction; auto. Qed.

Theorem paths_distribution t z : possible P z -> distribution (paths P t z) (path_chance P z).
Proof.
  intros Hz. split.
  - intros path. revert t z path Hz. apply paths_induction; simpl; intros; [lra|].
    apply Rmult_le_pos; [now apply (moves_distribution P HP)|assumption].
  - transitivity (Expect_paths t z (fun _ => 1)); [apply sum_ext; intros; ring|].
    revert z Hz. induction t as [|t IH]; intros z Hz; [apply Expect_paths_zero|].
    rewrite Expect_paths_succ.
    transitivity (step_mean P z (fun _ => 1)); [|now apply mean_const, moves_distribution].
    apply mean_ext. auto using next_possible.
Qed.

Lemma along_le f g : (forall z m, possible P z -> In m (moves P z) -> f z m <= g z m) ->
  forall t z path, possible P z -> In path (paths P t z) -> along P f z path <= along P g z path.
Proof. intros Hle. apply paths_induction; simpl; auto using Rle_refl, Rplus_le_compat. Qed.

Lemma along_const c : forall t z path,
  possible P z -> In path (paths P t z) -> along P (fun _ _ => c) z path = INR t * c.
Proof. apply paths_induction; intros; [simpl|rewrite S_INR; simpl]; lra. Qed.

Lemma along_le_const f c t z path :
  (forall z m, possible P z -> In m (moves P z) -> f z m <= c) ->
  possible P z -> In path (paths P t z) -> along P f z path <= INR t * c.
Proof. intros Hle Hz Hpath. rewrite <- (along_const c t z path); eauto using along_le. Qed.

Lemma predictable_nonneg square t z path : (forall z m, 0 <= square z m) ->
  possible P z -> In path (paths P t z) -> 0 <= predictable P square z path.
Proof.
  intros Hsquare Hz Hpath. rewrite <- (Rmult_0_r (INR t)), <- (along_const 0 t z path) by auto.
  apply (along_le _ _) with (t := t); auto.
  intros. apply mean_ge_const; auto using moves_distribution.
Qed.

Lemma martingale_mean_zero D t : (forall z, possible P z -> step_mean P z (D z) = 0) ->
  forall z, possible P z -> Expect_paths t z (along P D z) = 0.
Proof.
  intros Hcentred. induction t as [|t IH]; intros z Hz; [apply Expect_paths_zero|].
  rewrite Expect_paths_succ, <- (Hcentred z Hz). apply mean_ext. intros m Hm.
  assert (Hnext : possible P (next P z m)) by now apply next_possible.
  specialize (IH _ Hnext). unfold Expect_paths in *. simpl.
  rewrite mean_add, IH, mean_const by now apply paths_distribution. ring.
Qed.
End Paths.

Theorem ville : ville_statement.
Proof.
  intros State Move P M c t start HP Hstart Hpos Hsuper. revert start Hstart.
  assert (Hreached : forall t z event,
    possible P z -> c <= M z -> c * Prob_paths P t z event <= M z).
  { intros n z event Hz Hc. specialize (Hpos z Hz).
    pose proof (chance_range _ _ (paths_distribution P HP n z Hz) event). unfold Prob_paths. nra. }
  induction t as [|t IH]; intros z Hz; (destruct (Rle_dec c (M z)) as [|Hbelow]; [auto|]).
  - unfold Prob_paths. rewrite chance_never, Rmult_0_r; auto using paths_distribution.
    intros path [<-|[]] [k Hk]. now rewrite firstn_nil in Hk.
  - (* M has not reached c yet, so it does so if and only if it does after the first move. *)
    eapply Rle_trans; [|apply (Hsuper z Hz)].
    unfold Prob_paths, chance. fold (Expect_paths P (S t) z). rewrite Expect_paths_succ.
    unfold step_mean. rewrite <- mean_scale_l. apply mean_le; auto using moves_distribution.
    intros m Hm. eapply Rle_trans; [|now apply IH, next_possible].
    right. f_equal. apply mean_ext. intros path _. apply indicator_iff. split.
    + intros [[|k] Hk]; [easy|now exists k].
    + intros [k Hk]. now exists (S k).
Qed.
