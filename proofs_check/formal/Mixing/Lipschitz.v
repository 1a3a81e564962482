(** Two laws on words move the mean of a 1-Lipschitz function g by at most the sum, over all
    places j, of the total variation between their parts from j on.

    No coupling is needed. Write g(σv) as its largest value over σ, less a term in [0, 1]. That term
    costs one total variation. The largest value is 1-Lipschitz in v, so induction does the rest. *)
From Spectral Require Export Automata.Words.

Lemma Rabs_le_between x c : Rabs x <= c <-> - c <= x <= c.
Proof. unfold Rabs. destruct (Rcase_abs x); lra. Qed.

Section Lists.
Context {X : Type} (xs : list X).

Lemma maximum_nonneg f : 0 <= maximum xs f.
Proof. unfold maximum. induction xs; simpl; [lra|]. now apply Rmax_Rle; right. Qed.

Lemma le_maximum f x c : In x xs -> c <= f x -> c <= maximum xs f.
Proof.
  intros Hx Hc. unfold maximum. induction xs as [|y ys IH]; [easy|].
  apply Rmax_Rle. destruct Hx as [->|Hx]; auto.
Qed.

Lemma maximum_le f c : 0 <= c -> (forall x, In x xs -> f x <= c) -> maximum xs f <= c.
Proof. unfold maximum. induction xs; simpl; auto 6 using Rmax_lub. Qed.

Lemma l1_norm_nonneg x : 0 <= l1_norm xs x.
Proof. apply sum_nonneg. auto using Rabs_pos. Qed.

Lemma l1_norm_ext x y : (forall i, In i xs -> x i = y i) -> l1_norm xs x = l1_norm xs y.
Proof. intros Heq. apply sum_ext. intros. now rewrite Heq. Qed.

Lemma l1_norm_scale c x : l1_norm xs (fun i => c * x i) = Rabs c * l1_norm xs x.
Proof. unfold l1_norm. rewrite <- sum_scale_l. apply sum_ext. auto using Rabs_mult. Qed.

Lemma dot_le_l1_norm x y c :
  (forall i, In i xs -> Rabs (y i) <= c) -> dot xs x y <= c * l1_norm xs x.
Proof.
  intros Hy. unfold l1_norm. rewrite <- sum_scale_l. apply sum_le. intros i Hi.
  eapply Rle_trans; [apply Rle_abs|]. rewrite Rabs_mult, Rmult_comm.
  apply Rmult_le_compat_r; auto using Rabs_pos.
Qed.

(** The signs of x attain that bound. *)
Lemma l1_norm_attained x : exists y, (forall i, - 1 <= y i <= 1) /\ l1_norm xs x = dot xs x y.
Proof.
  exists (fun i => if Rcase_abs (x i) then - 1 else 1). split.
  - intros i. destruct (Rcase_abs _); lra.
  - apply sum_ext. intros i _. unfold Rabs. destruct (Rcase_abs _); ring.
Qed.

(** Against weights that sum to 0, only the width of y's range counts. *)
Lemma dot_le_half_width x y top width :
  sum xs x = 0 -> (forall i, In i xs -> top - width <= y i <= top) ->
  dot xs x y <= width / 2 * l1_norm xs x.
Proof.
  intros Hzero Hy. apply Rle_trans with (dot xs x (fun i => y i - (top - width / 2))).
  - change (dot xs x) with (mean xs x). rewrite mean_sub. unfold mean at 3.
    rewrite sum_scale_r, Hzero. lra.
  - apply dot_le_l1_norm. intros i Hi%Hy. apply Rabs_le. lra.
Qed.
End Lists.

Lemma in_words_cons k n s w :
  In (s :: w) (words k (S n)) <-> In s (seq 0 k) /\ In w (words k n).
Proof. rewrite !in_words, word_over_cons. simpl. intuition. Qed.

Lemma in_words_app k m n u v :
  In u (words k m) -> In v (words k n) -> In (u ++ v) (words k (m + n)).
Proof. rewrite !in_words, word_over_app, app_length. intuition. Qed.

Lemma word_over_snoc k u s : word_over k u -> In s (seq 0 k) -> word_over k (u ++ [s]).
Proof. intros Hu Hs%in_range. apply word_over_app. repeat constructor; assumption. Qed.

Lemma lipschitz_le k T c g : lipschitz k T c g <->
  forall u x x' v, In (u ++ x :: v) (words k T) -> In (u ++ x' :: v) (words k T) ->
  g (u ++ x :: v) - g (u ++ x' :: v) <= c.
Proof.
  split; intros Hg u x x' v Hx Hx'.
  - now apply Rabs_le_between, Hg.
  - pose proof (Hg u x x' v Hx Hx'). pose proof (Hg u x' x v Hx' Hx). apply Rabs_le. lra.
Qed.

Lemma lipschitz_scale k T c c' g factor : Rabs factor * c <= c' ->
  lipschitz k T c g -> lipschitz k T c' (fun w => factor * g w).
Proof.
  intros Hc Hg u x x' v Hx Hx'. rewrite <- Rmult_minus_distr_l, Rabs_mult.
  eapply Rle_trans; [|exact Hc]. apply Rmult_le_compat_l; auto using Rabs_pos.
Qed.

Lemma lipschitz_after k m n c g past :
  In past (words k m) -> lipschitz k (m + n) c g -> lipschitz k n c (fun v => g (past ++ v)).
Proof.
  intros Hpast Hg u x x' v Hx Hx'. rewrite !app_assoc.
  apply Hg; rewrite <- app_assoc; now apply in_words_app.
Qed.

Lemma lipschitz_envelope k n g : (0 < k)%nat -> lipschitz k (S n) 1 g ->
  exists top, lipschitz k n 1 top /\
  forall s v, In s (seq 0 k) -> In v (words k n) -> top v - 1 <= g (s :: v) <= top v.
Proof.
  intros Hk%in_range Hg. rewrite lipschitz_le in Hg.
  set (top v := g (O :: v) + maximum (seq 0 k) (fun s => g (s :: v) - g (O :: v))).
  assert (Habove : forall s v, In s (seq 0 k) -> g (s :: v) <= top v).
  { intros s v Hs. pose proof (le_maximum _ (fun s => g (s :: v) - g (O :: v)) s _ Hs (Rle_refl _)).
    unfold top. lra. }
  assert (Hleast : forall v c, (forall s, In s (seq 0 k) -> g (s :: v) <= c) -> top v <= c).
  { intros v c Hc. unfold top. enough (maximum (seq 0 k) (fun s => g (s :: v) - g (O :: v))
                                       <= c - g (O :: v)) by lra.
    apply maximum_le; [apply Hc in Hk|intros s Hs%Hc]; lra. }
  exists top. split.
  - apply lipschitz_le. intros u x x' v Hx Hx'.
    enough (top (u ++ x :: v) <= top (u ++ x' :: v) + 1) by lra. apply Hleast. intros s Hs.
    specialize (Habove s (u ++ x' :: v) Hs).
    enough (g (s :: u ++ x :: v) - g (s :: u ++ x' :: v) <= 1) by lra.
    apply (Hg (s :: u)); now apply in_words_cons.
  - intros s v Hs Hv. split; [|now apply Habove].
    enough (top v <= g (s :: v) + 1) by lra. apply Hleast. intros s' Hs'.
    enough (g (s' :: v) - g (s :: v) <= 1) by lra. apply (Hg []); now apply in_words_cons.
Qed.

(** The difference of the two laws is [excess]. *)
Theorem lipschitz_total_variation k n : (0 < k)%nat -> forall excess g,
  sum (words k n) excess = 0 -> lipschitz k n 1 g ->
  dot (words k n) excess g
  <= sum (seq 0 n) (fun j =>
       l1_norm (words k (n - j)) (fun v => sum (words k j) (fun x => excess (x ++ v))) / 2).
Proof.
  intros Hk. induction n as [|n IH]; intros excess g Hzero Hg.
  - cbn in *. replace (excess []) with 0; lra.
  - destruct (lipschitz_envelope k n g Hk Hg) as (top & Htop & Hnear).
    set (later v := sum (seq 0 k) (fun s => excess (s :: v))).
    replace (dot (words k (S n)) excess g)
      with (dot (words k (S n)) excess (fun w => g w - top (tl w)) + dot (words k n) later top).
    2: { unfold dot. rewrite !sum_words_cons, !(sum_swap (seq 0 k)), <- sum_add.
         apply sum_ext. intros v _. unfold later. rewrite <- sum_scale_r, <- sum_add.
         apply sum_ext. intros. simpl. ring. }
    rewrite sum_range_first. apply Rplus_le_compat.
    + rewrite (l1_norm_ext _ _ excess) by (intros; simpl; ring).
      eapply Rle_trans; [apply (dot_le_half_width _ _ _ 0 1 Hzero)|rewrite Nat.sub_0_r; lra].
      intros [|s v] Hw; [now apply in_words in Hw|]. apply in_words_cons in Hw as [Hs Hv].
      specialize (Hnear s v Hs Hv). simpl. lra.
    + eapply Rle_trans; [apply IH; [|exact Htop]|right].
      * now rewrite sum_words_cons, sum_swap in Hzero.
      * apply sum_ext. intros j _. f_equal. apply l1_norm_ext. intros v _.
        now rewrite sum_words_cons, sum_swap.
Qed.
