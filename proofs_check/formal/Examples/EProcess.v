(** The e-process of a bettor who stakes everything on the symbol 0, against the repeater.

    From the state that favours 0, three zeros raise an alarm at δ = 1/2, and they have probability
    27/64. So alarms do occur under the true model, and the bound δ is not far from their chance. *)
From Spectral Require Import Audits.EProcess Examples.Signed.

Definition all_on (symbol : nat) : word -> R :=
  product_of_bets (fun _ s => if Nat.eqb s symbol then 1 else 0).
Definition after_zero : vector := fun i => if Nat.eqb i 0 then 1 else 0.

Example all_on_sub_law symbol : In symbol [0; 1]%nat -> sub_law 2 (all_on symbol).
Proof.
  intros Hsymbol. apply bets_sub_law. intros _ _. split.
  - intros s _. destruct (Nat.eqb s symbol); lra.
  - destruct Hsymbol as [<-|[<-|[]]]; cbn; lra.
Qed.

Example eprocess_example :
  27 / 64 <= Prob (starting_at repeater after_zero) 3
                  (alarm (all_on 0) (best_state_weight repeater) (1 / 2)) <= 1 / 2.
Proof.
  assert (Hstart : distribution (states repeater) after_zero).
  { split; [intros i [<-|[<-|[]]]|]; cbn; lra. }
  split.
  - set (zeros := [0; 0; 0]%nat).
    assert (Hbest : best_state_weight repeater zeros = 27 / 64).
    { unfold best_state_weight, maximum. cbn. rewrite (Rmax_left _ 0), Rmax_left; lra. }
    eapply Rle_trans; [|apply term_le_sum with (x := zeros)].
    + cbv beta. rewrite indicator_true; [cbn; lra|].
      exists 3%nat. right. change (firstn 3 zeros) with zeros. rewrite Hbest. cbn. lra.
    + intros w Hw. apply Rmult_le_pos; [|apply indicator_range]. revert w Hw.
      now apply weight_distribution, probabilistic_stochastic, probabilistic_starting_at;
        [apply repeater_probabilistic|].
    + now left.
  - apply eprocess; [apply repeater_probabilistic|assumption|apply all_on_sub_law; now left|lra].
Qed.

(** For the spinner, M(w) = ‖A_wβ‖_β serves every state of its cone. *)
Example signed_eprocess start T : is_state spinner lorentz start ->
  Prob (starting_at spinner start) T
       (alarm (weight spinner) (fun w => lorentz_norm (backward spinner w)) (1 / 20)) <= 1 / 20.
Proof.
  intros Hstart. destruct eprocess as (_ & Hprocess & _ & Hcone & _).
  apply (Hcone _ lorentz); [exact spinner_cone|assumption| |lra|].
  - apply law_is_sub_law, Hprocess, (cone_stochastic _ _ spinner_cone).
  - intros w _. apply spinner_bounds_norm.
Qed.

(** An even mixture of two bettors, over three independent runs. *)
Example runs_example T :
  let mixture w := sum [0; 1]%nat (fun symbol => 1 / 2 * all_on symbol w) in
  let joined g := over_runs [3; 5]%nat (fun _ => g) in
  chance (words 2 T) (joined (weight repeater))
         (alarm (joined mixture) (joined (best_state_weight repeater)) (1 / 20)) <= 1 / 20.
Proof.
  destruct eprocess as (_ & Hprocess & _ & _ & _ & Hmixture & Hruns). apply Hruns; [lra|].
  intros _ _. split; [|split].
  - exact (Hprocess _ (probabilistic_stochastic _ repeater_probabilistic)).
  - apply (Hmixture 2%nat _ _ (fun _ => 1 / 2)); [|cbn; lra].
    intros symbol Hsymbol. split; [lra|now apply all_on_sub_law].
  - intros w _. apply weight_le_best_state, repeater_probabilistic.
Qed.
