(** Sums over all words of a length, and the indicator that a trajectory begins with a word. *)
From Spectral Require Export Probability.Mean.

Lemma word_over_cons k s w : word_over k (s :: w) <-> In s (seq 0 k) /\ word_over k w.
Proof. rewrite in_range. apply Forall_cons_iff. Qed.

Lemma word_over_app k u v : word_over k (u ++ v) <-> word_over k u /\ word_over k v.
Proof. apply Forall_app. Qed.

Lemma in_words k n w : In w (words k n) <-> length w = n /\ word_over k w.
Proof.
  revert w. induction n as [|n IH]; intros w; simpl.
  - split; [intros [<-|[]]; repeat constructor|]. destruct w; [auto|easy].
  - rewrite in_flat_map. split.
    + intros (s & Hs & (v & <- & [<- Hv]%IH)%in_map_iff). now rewrite word_over_cons.
    + destruct w as [|s v]; [easy|]. intros [[= Hlength] [Hs Hv]%word_over_cons].
      exists s. split; [assumption|]. now apply in_map, IH.
Qed.

Lemma sum_words_cons k n f :
  sum (words k (S n)) f = sum (seq 0 k) (fun s => sum (words k n) (fun w => f (s :: w))).
Proof. simpl. rewrite sum_flat_map. apply sum_ext. intros. apply sum_map. Qed.

Lemma sum_words_app k m n f :
  sum (words k (m + n)) f = sum (words k m) (fun u => sum (words k n) (fun v => f (u ++ v))).
Proof.
  revert f. induction m as [|m IH]; intros f.
  - simpl. now rewrite Rplus_0_r.
  - cbn [Nat.add]. rewrite !sum_words_cons. apply sum_ext. intros. apply IH.
Qed.

Lemma sum_words_snoc k n f :
  sum (words k (S n)) f = sum (words k n) (fun w => sum (seq 0 k) (fun s => f (w ++ [s]))).
Proof.
  rewrite <- Nat.add_1_r, sum_words_app. apply sum_ext. intros w _.
  rewrite sum_words_cons. apply sum_ext. intros. simpl. ring.
Qed.

Lemma begins_nil trajectory : begins [] trajectory = 1.
Proof. now apply indicator_true. Qed.

Lemma begins_cons s w s' trajectory :
  begins (s :: w) (s' :: trajectory) = if Nat.eqb s s' then begins w trajectory else 0.
Proof.
  unfold begins. simpl. destruct (Nat.eqb_spec s s').
  - apply indicator_iff. split; congruence.
  - apply indicator_false. congruence.
Qed.

Lemma begins_range w trajectory : 0 <= begins w trajectory <= 1.
Proof. apply indicator_range. Qed.

Lemma begins_app w u v : (length w <= length u)%nat -> begins w (u ++ v) = begins w u.
Proof.
  intros Hshort. unfold begins. rewrite firstn_app.
  replace (length w - length u)%nat with O by lia. simpl. now rewrite app_nil_r.
Qed.

(** The trajectories that begin with w are the words wv. *)
Lemma sum_words_begins k w n f : word_over k w ->
  sum (words k (length w + n)) (fun x => f x * begins w x) = sum (words k n) (fun v => f (w ++ v)).
Proof.
  revert f. induction w as [|s w IH]; intros f Hw.
  - apply sum_ext. intros. rewrite begins_nil. simpl. ring.
  - apply word_over_cons in Hw as [Hs Hw]. cbn [length Nat.add app].
    rewrite sum_words_cons, (sum_single _ _ s); auto using seq_NoDup.
    + rewrite <- (IH (fun x => f (s :: x)) Hw). apply sum_ext. intros.
      now rewrite begins_cons, Nat.eqb_refl.
    + intros s' _ Hother. apply sum_zero. intros. rewrite begins_cons.
      destruct (Nat.eqb_spec s s'); [congruence|ring].
Qed.
