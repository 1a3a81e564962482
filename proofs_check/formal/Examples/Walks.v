(** Random walks that meet the hypotheses of Ville's, Freedman's and Pinelis's inequalities. *)
From Spectral Require Import Probability.Pinelis.

(** Fair tosses. The state is the wealth of a gambler who stakes half of it on heads. *)
Definition gambler : process R bool :=
  {| possible wealth := 0 <= wealth;
     moves _ := [true; false];
     move_chance _ _ := 1 / 2;
     next wealth heads := if heads then 3 / 2 * wealth else 1 / 2 * wealth |}.

Lemma gambler_lawful : lawful gambler.
Proof. split; [split|intros wealth []]; cbn; intros; lra. Qed.

Example ville_example t :
  20 * Prob_paths gambler t 1 (fun tosses => exists k, 20 <= path_end gambler 1 (firstn k tosses))
  <= 1.
Proof. apply (ville _ _ gambler (fun x => x) 20 t 1 gambler_lawful); cbn; intros; lra. Qed.

Definition toss_sign (_ : R) (heads : bool) : R := if heads then 1 else -1.

(** Heads lead by r after t tosses. *)
Example freedman_example t r : 0 <= r ->
  Prob_paths gambler t 1 (fun tosses => along gambler toss_sign 1 tosses >= r)
  <= exp (- (r * r / (2 * INR t + 2 * 1 * r / 3))).
Proof.
  intros Hr. pose proof gambler_lawful as Hlawful. pose proof Rle_0_1 as Hstart.
  destruct (freedman _ _ gambler toss_sign 1 t 1 Hlawful Hstart) with (W := INR t) as [_ Htail].
  - cbn. intros. lra.
  - intros z [] _ _; cbn; lra.
  - rewrite <- (Rmult_1_l (exp _)). eapply Rle_trans; [|exact (Htail r Hr)].
    apply chance_le; [now apply paths_distribution|]. intros tosses Htosses Hlead.
    split; [assumption|]. rewrite <- (Rmult_1_r (INR t)).
    apply along_le_const; auto. cbn. intros. lra.
Qed.

(** A walk in the plane by unit steps, forward on heads, whose direction depends on the past. *)
Definition plane_step (wealth : R) (heads : bool) (axis : bool) : R :=
  toss_sign wealth heads * if axis then cos wealth else sin wealth.

Example pinelis_example t x : 0 < x ->
  Prob_paths gambler t 1 (fun tosses =>
    norm [true; false] (fun axis => along gambler (fun z m => plane_step z m axis) 1 tosses)
    > bern 1 (INR t) x)
  <= 2 * exp (- x).
Proof.
  intros Hx. pose proof gambler_lawful as Hlawful. pose proof Rle_0_1 as Hstart.
  assert (Hunit : forall z m, dot [true; false] (plane_step z m) (plane_step z m) = 1).
  { intros z m. pose proof (sin2_cos2 z). unfold Rsqr, plane_step in *. destruct m; cbn; lra. }
  destruct (pinelis _ _ gambler _ [true; false] plane_step 1 t 1 Hlawful Hstart)
    with (W := INR t) as [Htail _].
  - unfold plane_step. cbn. intros. lra.
  - intros. apply norm_le_square; rewrite ?Hunit; lra.
  - eapply Rle_trans; [|exact (Htail x Hx)].
    apply chance_le; [now apply paths_distribution|]. intros tosses Htosses Hfar.
    split; [assumption|]. rewrite <- (Rmult_1_r (INR t)). apply along_le_const; auto.
    intros z _ Hz _. apply mean_le_const; [now apply Hlawful|]. intros. now right.
Qed.
