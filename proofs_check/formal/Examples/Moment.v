(** Instances that meet the hypotheses of the moment radius.

    For the share of zeros in t tosses of a fair coin, the fourth moment of t(Ĥ − H̄_t) is
    (3t² − 2t)/16, and the theorem gives (3t² + t)/16. And there is a shape on 2 × 2 blocks that
    gives the identity the norm 6/5, where Frobenius's is √2. *)
From Spectral Require Import Moment.Radius.

Definition fair_coin : automaton :=
  {| nstates := 1; nsymbols := 2; initial _ := 1; final _ := 1; transition _ _ _ := 1 / 2 |}.
Definition one_entry : basis := {| prefixes := [[]]; suffixes := [[O]] |}.

Lemma fair_coin_probabilistic : probabilistic fair_coin.
Proof. repeat split; intros; cbn; lra. Qed.

Lemma one_entry_valid : valid_basis fair_coin one_entry.
Proof. split; cbn; repeat constructor; easy. Qed.

Lemma fair_coin_moves q : hidden_moves fair_coin q = [(0, 0); (1, 0)]%nat.
Proof. unfold hidden_moves. cbn. destruct (Rlt_dec 0 (1 / 2)); [reflexivity|lra]. Qed.

Section FairCoin.
Let p : vector := fun _ => 1.
Let G : matrix := fun _ _ => 0.
Let S (_ : nat) (_ : word * word) := 1.
Let kappa : series := fun j => nth j [0; 0; 1 / 8; 1 / 48; 1 / 384] 0.
Let D z e := shaped one_entry S (window_increment fair_coin p G z e).
Notation Z := (window_chain fair_coin one_entry).

Lemma fair_coin_exact : solves_poisson fair_coin p G.
Proof.
  intros i j [<-|[]] [<-|[]]. unfold residual_matrix, p, G.
  rewrite indicator_true by easy. cbn. ring.
Qed.

Lemma fair_coin_pair z : possible Z z -> z = ([], O).
Proof.
  intros Hz. destruct (possible_state _ _ _ Hz) as [Hq|[]], z as [[|s c] q], Hz; [now f_equal|easy].
Qed.

Lemma fair_coin_step e : D ([], O) e O = if Nat.eqb 0 (fst e) then 1 / 2 else - 1 / 2.
Proof.
  unfold D, shaped, window_increment, window_residual, word_residual. cbn -[mat_vec Nat.eqb].
  rewrite (exact_residual _ _ _ fair_coin_exact) by now left.
  unfold expected_total, hankel, word_potential, mat_vec, G, p, S. destruct e as [[|s] j]; cbn; lra.
Qed.

Lemma fair_coin_bounds :
  moment_bounds fair_coin one_entry p G 1 2 D
    (fun z => shaped one_entry S (window_potential fair_coin one_entry p G z))
    (fun _ _ => 1 / 2) (fun _ => 0) kappa (fun _ => series_one) series_one.
Proof.
  split.
  - intros z e ->%fair_coin_pair _. apply norm_le_square; [lra|]. cbn [dot sum seq].
    rewrite fair_coin_step. destruct (Nat.eqb _ _); lra.
  - intros z ->%fair_coin_pair. apply norm_le_square; [lra|].
    unfold shaped, window_potential, expected_total, hankel, G. cbn. lra.
  - easy.
  - split; [cbn; lra|]. apply by_spectrum with (fun _ => 1 / 4);
      [intros; lra| |unfold chi_moment, series_exp; cbn; lra].
    intros x. unfold long_run, settled, step_mean. cbn -[hidden_moves D].
    rewrite fair_coin_moves. cbn -[D]. rewrite !fair_coin_step. unfold p. cbn. lra.
  - intros j Hj. unfold long_run, settled, moment_source, step_mean. cbn -[hidden_moves].
    rewrite fair_coin_moves. assert (j = 3 \/ j = 4)%nat as [-> | ->] by lia;
      unfold p, exp_line; cbn; lra.
  - intros [|j] z Hj _; [lia|]. unfold accumulated, G. cbn -[settled]. rewrite Rabs_R0. lra.
  - intros j z _ _. right. apply at_coefficient. rewrite exp_line_zero. ring.
Qed.

Example moment_example t delta r : (1 <= t)%nat -> 0 < r ->
  (3 * INR t + 1) / (16 * INR t ^ 3) <= delta * r ^ 4 ->
  is_any_start_radius fair_coin one_entry t delta r.
Proof.
  intros Ht Hr Hlevel. pose proof (lt_0_INR t Ht) as Hpositive.
  set (x := root 4 ((3 * INR t ^ 2 + INR t) / 16)).
  assert (Hx : x ^ 4 = (3 * INR t ^ 2 + INR t) / 16) by (apply root_power; [lia|nra]).
  apply (moment _ _ p G 1%nat S 2%nat _ _ _ _ _ t x fair_coin_probabilistic one_entry_valid
           fair_coin_exact) with (4 := fair_coin_bounds); auto.
  - apply (power_lt_inv 4); [apply root_nonneg|nra].
  - unfold moment_inequality. cbn [series_one]. rewrite Rmult_0_r, exp_line_zero.
    unfold exp_line. cbn in *. lra.
  - intros X. apply spectral_le_frobenius. right. unfold norm, S. f_equal. cbn. ring.
  - eapply Rle_trans; [|exact Hlevel]. unfold Rdiv at 1. rewrite Rpow_mult_distr.
    change (2 * 2)%nat with 4%nat. rewrite Hx. right. field. lra.
Qed.
End FairCoin.

(** Here R = 1/4, and the exact p is 1. *)
Example exact_poisson_example :
  exists p G, solves_poisson fair_coin p G /\ Rabs (p O - 3 / 4) <= 1 / 4.
Proof.
  destruct (exact_poisson fair_coin (fun _ => 3 / 4) (fun _ _ => 0) (1 / 4) fair_coin_probabilistic)
    as (p & G & Hexact & Hnear & _); [lra| |].
  - intros i [<-|[]]. unfold l1_norm, residual_matrix. cbn.
    rewrite indicator_true, Rabs_pos_eq by (reflexivity || lra). lra.
  - exists p, G. split; [assumption|]. destruct (Hnear O O) as [Hp _]; [now left|].
    unfold l1_norm in Hp. cbn in Hp. rewrite (Rabs_pos_eq (3 / 4)) in Hp; lra.
Qed.

(** * A shape that is not Frobenius's *)

Definition two_by_two : basis := {| prefixes := [[]; [O]]; suffixes := [[]; [O]] |}.

Definition rotated (k : nat) (uv : word * word) : R :=
  nth (2 * length (fst uv) + length (snd uv))
      (nth k [[3 / 5; 0; 0; 3 / 5]; [0; 3 / 5; - 3 / 5; 0]; [1; 0; 0; -1]; [0; 1; 1; 0]] []) 0.

(** Here wᵀYw is the determinant of w. *)
Example shape_example : is_shape two_by_two 4 rotated.
Proof.
  set (gap (w w' : word) := INR (length w') - INR (length w)).
  apply (proj1 (shape two_by_two))
    with (fun uv uv' => gap (fst uv) (fst uv') * gap (snd uv) (snd uv') / 2).
  - intros. unfold gap. cbn. lra.
  - intros x. unfold gap. cbn. pose proof (pow2_ge_0 (x 0%nat)).
    pose proof (pow2_ge_0 (x 1%nat)). lra.
Qed.

Example shape_of_identity :
  let identity (uv : word * word) := if Nat.eqb (length (fst uv)) (length (snd uv)) then 1 else 0 in
  norm (seq 0 4) (shaped two_by_two rotated identity) <= 6 / 5.
Proof. apply norm_le_square; cbn; lra. Qed.
