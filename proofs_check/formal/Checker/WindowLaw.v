(** Lower bounds on the stationary chance of each whole window and the hidden state after it.

    The row pA_x grows one symbol at a time, rounded down. Whatever mass is lost on the way shows
    in the total, so it bounds the error of any mean. *)
From Spectral Require Export Checker.MomentRecursion.
Local Open Scope R_scope.

Definition window_law := list (word * list Z).
Definition chance_at (row : list Z) (q : nat) : Z := Z.max 0 (nth q row 0%Z).

Section Code.
Variables (m : model) (unit : positive).
Notation n := (state_count m).

Definition longer_law (columns : list qmatrix) (law : window_law) : window_law :=
  filter (fun entry => existsb (Z.ltb 0) (snd entry))
    (flat_map (fun entry =>
       let row := tabulate n (fun q => Qmake (chance_at (snd entry) q) unit) in
       tabulate (length (model_transitions m)) (fun s =>
         (fst entry ++ [s],
           tabulate n (fun j => floor_at unit (qdot row (nth j (nth s columns []) []))))))
       law).

Definition law_after (low : nat -> Q) (k : nat) : window_law :=
  let columns :=
    tabulate (length (model_transitions m)) (fun s => qcolumns m (symbol_matrix m s)) in
  Nat.iter k (longer_law columns) [([], tabulate n (fun q => floor_at unit (low q)))].

Definition law_mass (law : window_law) : Q :=
  Qmake (zsum law (fun entry => zsum (seq 0 n) (chance_at (snd entry)))) unit.
End Code.

Section Soundness.
Variables (m : model) (unit : positive) (Hm : probabilistic (denote m)).
Notation a := (denote m).

Definition law_chance (row : list Z) (q : nat) : R := IZR (chance_at row q) / IZR (Zpos unit).
Definition law_mean (law : window_law) (u : word * nat -> R) : R :=
  sum law (fun entry => mean (states a) (law_chance (snd entry)) (fun q => u (fst entry, q))).

Lemma law_chance_nonneg row q : 0 <= law_chance row q.
Proof. apply Rle_mult_inv_pos; [apply IZR_le, Z.le_max_l|apply IZR_positive]. Qed.

Lemma law_chance_le f q y : In q (states a) -> 0 <= y -> Q2R (f q) <= y ->
  law_chance (tabulate (state_count m) (fun j => floor_at unit (f j))) q <= y.
Proof.
  intros Hq Hy Hf. unfold law_chance, chance_at. rewrite nth_tabulate by assumption.
  apply Z.max_case; [lra|]. exact (Rle_trans _ _ _ (round_down_le unit (f q)) Hf).
Qed.

Lemma law_mean_le law u v : (forall z, u z <= v z) -> law_mean law u <= law_mean law v.
Proof.
  intros H. do 2 (apply sum_le; intros). apply Rmult_le_compat_l; auto using law_chance_nonneg.
Qed.

Lemma law_mean_from law c u :
  law_mean law (fun z => c - u z) = Q2R (law_mass m unit law) * c - law_mean law u.
Proof.
  unfold law_mass, law_mean. rewrite Q2R_make, IZR_zsum. unfold Rdiv.
  rewrite <- !sum_scale_r, <- sum_sub. apply sum_ext. intros entry _.
  now rewrite mean_sub, IZR_zsum, <- !sum_scale_r.
Qed.

Lemma sum_filter_le {X} (xs : list X) keep f :
  (forall x, 0 <= f x) -> sum (filter keep xs) f <= sum xs f.
Proof.
  intros Hf. induction xs as [|x xs IH]; cbn; [lra|].
  specialize (Hf x). destruct (keep x); cbn; lra.
Qed.

Lemma longer_law_sound law u : (forall z, 0 <= u z) ->
  let columns :=
    tabulate (length (model_transitions m)) (fun s => qcolumns m (symbol_matrix m s)) in
  law_mean (longer_law m unit columns law) u <= law_mean law (after_moves a 1 u).
Proof.
  intros Hu columns. eapply Rle_trans; [apply sum_filter_le|].
  { intros entry. apply sum_nonneg. auto using Rmult_le_pos, law_chance_nonneg. }
  rewrite sum_flat_map. apply sum_le. intros [c row] _. cbn [fst snd].
  erewrite (mean_ext _ (law_chance row)) by (intros q Hq; exact (hidden_mean_sum a Hm q _ Hq)).
  rewrite mean_sum.
  unfold tabulate at 1. rewrite sum_map. apply sum_le. intros s Hs. cbn [fst snd].
  eapply Rle_trans;
    [|right; symmetry; apply (dot_mat_vec a _ (transition a s) (fun j => u (c ++ [s], j)))].
  apply sum_le. intros j Hj. apply Rmult_le_compat_r; [apply Hu|].
  apply law_chance_le with (f := fun j => qdot _ (nth j _ [])); [assumption| |].
  - apply sum_nonneg. intros. apply Rmult_le_pos; [apply law_chance_nonneg|now apply Hm].
  - rewrite (Q2R_qdot (state_count m)) by (rewrite tabulate_length; auto).
    unfold columns, qcolumns. rewrite !nth_tabulate by assumption.
    right. apply sum_ext. intros q Hq. now rewrite !denote_tabulate.
Qed.

Lemma after_moves_nonneg u k : (forall z, 0 <= u z) -> forall z, 0 <= after_moves a k u z.
Proof.
  intros Hu. induction k as [|k IH]; intros z; [apply Hu|].
  apply sum_nonneg. intros [s j] He%in_hidden_moves. apply Rmult_le_pos; [now left|apply IH].
Qed.

Variables (B : basis) (HL : (1 <= window B)%nat).
Variables (box : enclosure) (p : vector) (G : matrix) (Hbox : encloses m box p G).
Notation Z := (window_chain a B).

Lemma law_after_sound k : forall u, (forall z, 0 <= u z) ->
  law_mean (law_after m unit (stationary_low box) k) u
  <= dot (states a) p (fun q => after_moves a k u ([], q)).
Proof.
  induction k as [|k IH]; intros u Hu.
  - unfold law_mean. cbn [law_after Nat.iter nat_rect sum fst snd]. rewrite Rplus_0_r.
    apply sum_le. intros q Hq. apply Rmult_le_compat_r; [apply Hu|].
    apply law_chance_le; [assumption|now apply Hbox..].
  - eapply Rle_trans; [now apply longer_law_sound|].
    eapply Rle_trans; [now apply IH, after_moves_nonneg|].
    right. apply dot_ext; [reflexivity|]. intros. now rewrite (after_moves_last a k).
Qed.

(** The stationary mean of a function that is at most c. *)
Theorem window_mean_le u c :
  (forall z e, possible Z z -> In e (moves Z z) -> u (full_window z e, snd e) <= c) ->
  let law := law_after m unit (stationary_low box) (window B) in
  long_run a B p (fun z => step_mean Z z (fun e => u (full_window z e, snd e)))
  <= law_mean law u + (1 - Q2R (law_mass m unit law)) * c.
Proof.
  intros Hu law. pose proof (enclosed_exact _ _ _ _ Hbox) as Hexact.
  set (room z := Rmax 0 (c - u z)).
  assert (Hroom : law_mean law (fun z => c - u z) <= long_run a B p (after_moves a 1 room)).
  { eapply Rle_trans; [apply (law_mean_le law _ room); intros; apply Rmax_r|].
    eapply Rle_trans; [apply law_after_sound; intros; apply Rmax_l|].
    right. apply dot_ext; [reflexivity|]. intros q _. unfold settled.
    rewrite <- after_moves_last. f_equal. lia. }
  rewrite law_mean_from in Hroom.
  enough (long_run a B p (fun z => step_mean Z z (fun e => u (full_window z e, snd e)))
          + long_run a B p (after_moves a 1 room) <= c) by lra.
  rewrite <- (E_add (long_run_linear a Hm B p G Hexact)).
  eapply Rle_trans; [|right; apply (long_run_const a Hm B p G Hexact)].
  apply (long_run_le a Hm B p G Hexact). intros z Hz.
  change (after_moves a 1 room z) with (step_mean Z z (fun e => room (full_window z e, snd e))).
  unfold step_mean. rewrite <- mean_add. apply mean_le_const; [now apply window_chain_lawful|].
  intros e He%(Hu z e Hz). unfold room. rewrite Rmax_right; lra.
Qed.
End Soundness.
