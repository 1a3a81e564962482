(** What every part of the checker may assume of the model and the query, and the test for it. *)
From Spectral Require Export Checker.Vectors.
Local Open Scope R_scope.

(** A row p and a matrix G. Nothing is required of them, not even their sizes. *)
Record poisson_witness := { witness_stationary : qvector; witness_potential : qmatrix }.

Definition state_count (m : model) : nat := length (model_initial m).
Definition symbol_matrix (m : model) (s : nat) : qmatrix := nth s (model_transitions m) [].
Definition qkernel (m : model) : qmatrix :=
  tabulate (state_count m) (fun i => tabulate (state_count m) (fun j =>
    qsum (model_transitions m) (fun M => qentry M i j))).

(** t, as a rational for the checker and as a natural number for the statements. *)
Definition qlength (q : query) : Q := qint (Zpos (query_length q)).
Definition steps (q : query) : nat := Pos.to_nat (query_length q).

Record well_posed (m : model) (q : query) : Prop := {
  posed_probabilistic : probabilistic (denote m);
  posed_basis : valid_basis (denote m) (query_basis q);
  posed_delta : 0 < Q2R (query_delta q) < 1;
  posed_final_length : length (model_final m) = state_count m;
  posed_rows : forall s, In s (symbols (denote m)) -> length (symbol_matrix m s) = state_count m }.

(** * The test *)

Fixpoint word_eqb (u v : word) : bool :=
  match u, v with
  | [], [] => true
  | x :: u, y :: v => Nat.eqb x y && word_eqb u v
  | _, _ => false
  end.

Fixpoint distinct {X} (eqb : X -> X -> bool) (xs : list X) : bool :=
  match xs with [] => true | x :: rest => negb (existsb (eqb x) rest) && distinct eqb rest end.

Definition nonnegative (v : qvector) : bool := forallb (qle 0%Q) v.

(** No weight is negative, and β is all ones. *)
Definition has_probabilistic_form (m : model) : bool :=
  nonnegative (model_initial m) && forallb (forallb nonnegative) (model_transitions m) &&
  forallb (qeq 1%Q) (model_final m).

Definition is_normalised (m : model) : bool :=
  let indices := seq 0 (state_count m) in
  forallb (fun row => qeq (qsum indices (qget row)) 1%Q) (model_initial m :: qkernel m).

Definition has_shape (m : model) : bool :=
  Nat.eqb (length (model_final m)) (state_count m) &&
  forallb (fun M => Nat.eqb (length M) (state_count m)) (model_transitions m).

Definition valid_words (k : nat) (ws : list word) : bool :=
  distinct word_eqb ws && forallb (forallb (fun s => Nat.ltb s k)) ws && Nat.ltb 0 (length ws).

Definition valid_query (m : model) (q : query) : bool :=
  let k := length (model_transitions m) in
  valid_words k (prefixes (query_basis q)) && valid_words k (suffixes (query_basis q)) &&
  Nat.leb 1 (window (query_basis q)) && qlt 0%Q (query_delta q) && qlt (query_delta q) 1%Q.

Definition is_well_posed (m : model) (q : query) : bool :=
  has_shape m && has_probabilistic_form m && is_normalised m && valid_query m q.

(** * Its soundness *)

Lemma Q2R_qlength q : Q2R (qlength q) = INR (steps q).
Proof. unfold qlength, steps. now rewrite Q2R_qint, INR_IZR_INZ, positive_nat_Z. Qed.

Lemma steps_positive q : (1 <= steps q)%nat.
Proof. apply Pos2Nat.is_pos. Qed.

#[export] Hint Rewrite Q2R_qlength : q2r.

Lemma sum_by_position {X} (xs : list X) default f :
  sum xs f = sum (seq 0 (length xs)) (fun i => f (nth i xs default)).
Proof.
  induction xs as [|x xs IH]; [reflexivity|]. cbn [length]. rewrite sum_range_first. simpl. lra.
Qed.

Lemma denote_qkernel m i j : In i (states (denote m)) -> In j (states (denote m)) ->
  denote_matrix (qkernel m) i j = kernel (denote m) i j.
Proof.
  intros Hi Hj. unfold denote_matrix, qkernel.
  rewrite nth_tabulate, denote_tabulate, Q2R_qsum by assumption.
  now rewrite (sum_by_position _ []).
Qed.

Lemma word_eqb_iff : forall u v, word_eqb u v = true <-> u = v.
Proof.
  induction u as [|x u IH]; intros [|y v]; simpl; try easy.
  rewrite andb_true_iff, Nat.eqb_eq, IH. split; [intros []; congruence|now intros [=]].
Qed.

Lemma distinct_words ws : distinct word_eqb ws = true -> NoDup ws.
Proof.
  induction ws as [|w ws IH]; [constructor|]. simpl. intros [Hnew Hrest]%andb_true_iff.
  constructor; [intros Hin|auto]. apply negb_true_iff, not_true_iff_false in Hnew.
  apply Hnew, existsb_exists. exists w. now rewrite word_eqb_iff.
Qed.

Lemma forallb_nth {X} (test : X -> bool) xs default i :
  forallb test xs = true -> test default = true -> test (nth i xs default) = true.
Proof.
  rewrite forallb_forall. intros Hall Hdefault.
  destruct (nth_in_or_default i xs default) as [Hin| ->]; auto.
Qed.

Lemma nonnegative_sound v i : nonnegative v = true -> 0 <= denote_vector v i.
Proof. intros H. rewrite <- RMicromega.Q2R_0. now apply qle_iff, (forallb_nth (qle 0%Q)). Qed.

Lemma probabilistic_sound m : length (model_final m) = state_count m ->
  has_probabilistic_form m = true -> is_normalised m = true -> probabilistic (denote m).
Proof.
  unfold has_probabilistic_form, is_normalised. rewrite !andb_true_iff.
  intros Hlength [[Hinitial Htransitions] Hfinal] Hrows. rewrite forallb_forall in Hfinal, Hrows.
  assert (Hsum : forall row, In row (model_initial m :: qkernel m) ->
                 sum (states (denote m)) (denote_vector row) = 1).
  { intros row Hrow%Hrows%qeq_iff. now autorewrite with q2r in Hrow. }
  split.
  - split; [intros; now apply nonnegative_sound|apply Hsum; now left].
  - intros i Hi%in_range. rewrite <- RMicromega.Q2R_1. symmetry.
    apply qeq_iff, Hfinal, nth_In. now rewrite Hlength.
  - intros s i j _ _ _. now apply nonnegative_sound, forallb_nth; [apply forallb_nth|].
  - intros i Hi. rewrite <- (Hsum (nth i (qkernel m) [])).
    + apply sum_ext. intros j Hj. symmetry. now apply denote_qkernel.
    + right. apply nth_In. unfold qkernel. rewrite tabulate_length. now apply in_range.
Qed.

Lemma valid_words_sound k ws :
  valid_words k ws = true -> NoDup ws /\ Forall (word_over k) ws /\ ws <> [].
Proof.
  unfold valid_words. rewrite !andb_true_iff, forallb_forall. intros [[Hdistinct Hover] Hsome].
  repeat split; [now apply distinct_words| |now intros ->].
  apply Forall_forall. intros w Hw%Hover. rewrite forallb_forall in Hw.
  apply Forall_forall. intros s Hs. now apply Nat.ltb_lt, Hw.
Qed.

Theorem is_well_posed_sound m q : is_well_posed m q = true -> well_posed m q.
Proof.
  unfold is_well_posed, has_shape, valid_query.
  rewrite !andb_true_iff, Nat.eqb_eq, Nat.leb_le, !qlt_iff, forallb_forall. autorewrite with q2r.
  intros [[[[Hfinal Hrows] Hform] Hnormalised] [[[[HU HV] Hwindow] Hpositive] Hbelow]].
  apply valid_words_sound in HU, HV. split; auto.
  - now apply probabilistic_sound.
  - now split.
  - intros s Hs%in_range. now apply Nat.eqb_eq, Hrows, nth_In.
Qed.
