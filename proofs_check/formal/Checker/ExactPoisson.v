(** Bounds on an exact solution (p*, G* ) of Poisson's equation, from an approximate one.

    The witness is first improved by Newton's steps p ← p(I + R) and G ← G(I + R), each of which
    squares R. Nothing is proved of them. They make the distance to the exact solution negligible,
    so the rest of the checker may bound its effect crudely. *)
From Spectral Require Export Moment.ExactPoisson Checker.Model Checker.Upward.
Local Open Scope R_scope.

Record enclosure := {
  improved : poisson_witness;
  stationary_low : nat -> Q;
  stationary_high : nat -> Q;
  potential_high : nat -> nat -> Q }.

Section Code.
Variable m : model.
Notation n := (state_count m).

Definition qcolumns (M : qmatrix) : qmatrix :=
  tabulate n (fun j => tabulate n (fun i => qentry M i j)).
Definition qrow_size (row : qvector) : Q := qsum (seq 0 n) (fun j => qabs (qget row j)).

Definition qresidual_matrix (w : poisson_witness) : qmatrix :=
  let A := qkernel m in let columns := qcolumns (witness_potential w) in
  tabulate n (fun i => tabulate n (fun j =>
    (if Nat.eqb i j then 1 else 0) - qget (witness_stationary w) j
    + (qdot (nth i A []) (nth j columns []) - qentry (witness_potential w) i j))%q).

Definition residual_size (residual : qmatrix) : Q :=
  upper (qlargest 0%Q (seq 0 n) (fun i => qrow_size (nth i residual []))).

Fixpoint improve (fuel : nat) (w : poisson_witness) : poisson_witness * Q :=
  let residual := qresidual_matrix w in let varrho := residual_size residual in
  match fuel with
  | S fuel =>
      if qlt (Qmake 1 (two_to 100)) varrho && qlt varrho 1 then
        let fixed := map (round_down (two_to 192)) in
        let columns := map fixed (qcolumns residual) in
        let step row := fixed (qvec_add row (qmat_vec columns (fixed row))) in
        improve fuel {| witness_stationary := step (witness_stationary w);
                        witness_potential := map step (witness_potential w) |}
      else (w, varrho)
  | O => (w, varrho)
  end.

(** Nothing, unless ϱ < 1. *)
Definition enclose (given : poisson_witness) : list enclosure :=
  let (w, varrho) := improve 16 given in
  if qlt varrho 1 then
    let distance row := upper (qrow_size row * (varrho / (1 - varrho))) in
    let p := witness_stationary w in let error := distance p in
    let sizes := tabulate n (fun i =>
      let row := nth i (witness_potential w) [] in let error := distance row in
      tabulate n (fun j => upper (qabs (qget row j) + error))) in
    [{| improved := w; stationary_low j := (qget p j - error)%q;
        stationary_high j := upper (qget p j + error); potential_high := qentry sizes |}]
  else [].
End Code.

Record encloses (m : model) (box : enclosure) (p : vector) (G : matrix) : Prop := {
  enclosed_exact : solves_poisson (denote m) p G;
  enclosed_low : forall j, In j (states (denote m)) -> Q2R (stationary_low box j) <= p j;
  enclosed_high : forall j, In j (states (denote m)) -> p j ⊑ stationary_high box j;
  enclosed_potential : forall i j, In i (states (denote m)) -> In j (states (denote m)) ->
    Rabs (G i j) ⊑ potential_high box i j }.

Section Soundness.
Variables (m : model) (Hm : probabilistic (denote m)).
Notation a := (denote m).

Lemma Q2R_qrow_size row : Q2R (qrow_size m row) = l1_norm (states a) (denote_vector row).
Proof. unfold qrow_size. rewrite Q2R_qsum. apply sum_ext. intros. apply Q2R_qabs. Qed.

Lemma residual_size_sound w i : In i (states a) ->
  l1_norm (states a) (residual_matrix a (denote_vector (witness_stationary w))
                                        (denote_matrix (witness_potential w)) i)
  <= Q2R (residual_size m (qresidual_matrix m w)).
Proof.
  intros Hi. eapply Rle_trans; [|apply upper_ge]. eapply Rle_trans; [|apply qlargest_ge, Hi].
  cbv beta. rewrite Q2R_qrow_size. right. apply sum_ext. intros j Hj. f_equal.
  unfold qresidual_matrix, qcolumns, residual_matrix.
  rewrite nth_tabulate, denote_tabulate, nth_tabulate, final_one, Rmult_1_l by assumption.
  rewrite Q2R_qadd, !Q2R_qsub, (Q2R_qdot (state_count m)) by (rewrite tabulate_length; auto).
  do 2 f_equal.
  - destruct (Nat.eqb_spec i j); autorewrite with q2r; auto using indicator_true, indicator_false.
  - apply sum_ext. intros k Hk. now rewrite denote_tabulate, <- denote_qkernel.
Qed.

Lemma improve_size fuel : forall w,
  snd (improve m fuel w) = residual_size m (qresidual_matrix m (fst (improve m fuel w))).
Proof.
  induction fuel as [|fuel IH]; intros w; cbn [improve]; [reflexivity|].
  destruct (_ && _); [apply IH|reflexivity].
Qed.

Theorem enclose_sound given box : In box (enclose m given) -> exists p G, encloses m box p G.
Proof.
  unfold enclose. pose proof (improve_size 16 given) as Hsize.
  destruct (improve m 16 given) as [w varrho]. cbn [fst snd] in Hsize.
  destruct (qlt varrho 1) eqn:Hsmall; [|easy]. intros [<-|[]].
  apply qlt_iff in Hsmall. rewrite RMicromega.Q2R_1 in Hsmall.
  pose proof (residual_size_sound w) as Hrows. rewrite <- Hsize in Hrows.
  destruct (exact_solution_near a Hm _ _ _ Hsmall Hrows) as (p & G & Hexact & Hnear).
  assert (Hdistance : forall row x y,
    Rabs (x - y) <= l1_norm (states a) (denote_vector row) * (Q2R varrho / (1 - Q2R varrho)) ->
    let error := Q2R (upper (qrow_size m row * (varrho / (1 - varrho)))) in
    y - error <= x <= y + error).
  { intros row x y H error.
    pose proof (upper_ge (qrow_size m row * (varrho / (1 - varrho)))) as Hup.
    fold error in Hup. rewrite Q2R_qmul, Q2R_qdiv, Q2R_qsub, RMicromega.Q2R_1, Q2R_qrow_size in Hup.
    revert H. unfold Rabs. destruct (Rcase_abs _); lra. }
  exists p, G. split; [assumption|..]; cbn [stationary_low stationary_high potential_high].
  - intros j Hj. rewrite Q2R_qsub. now apply Hdistance, (Hnear O).
  - intros j Hj. apply covered_upper. split; [now apply (exact_distribution a Hm p G)|].
    rewrite Q2R_qadd. now apply Hdistance, (Hnear O).
  - intros i j Hi Hj. unfold qentry, qget. rewrite !nth_tabulate by assumption.
    apply covered_upper. split; [apply Rabs_pos|]. rewrite Q2R_qadd, Q2R_qabs.
    pose proof (Hdistance _ _ _ (proj2 (Hnear i j Hj))) as H. cbv zeta in H.
    unfold denote_matrix, denote_vector, qvector in *. unfold Rabs.
    destruct (Rcase_abs (G i j)), (Rcase_abs _); lra.
Qed.
End Soundness.
