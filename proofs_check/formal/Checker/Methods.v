(** The table of methods, each of which turns witnesses into claims that hold.

    To add a radius, read its witness in Problem.v, add its row to [radius_methods], and add its
    case to [methods_sound]. It then joins `best` and `any_start_radius`. *)
From Spectral Require Import Automata.Hankel Mixing.Probabilistic.
From Spectral Require Import Checker.MixingRadii Checker.Variance Checker.Martingale.
From Spectral Require Export Checker.Problem Checker.Claims.
Local Open Scope string_scope.
Local Open Scope list_scope.
Local Open Scope R_scope.

(** * What several methods share *)

(** A list holds whatever the witnesses show, so it is empty if one of them is missing. *)
Record shared := {
  shared_gamma : list (Q * Q);
  shared_sums : list Q;
  shared_rates : list (Q * Q);
  shared_summaries : list poisson_summary;
  shared_mass : Q;
  shared_deviation : Q }.

Definition listed {X} (x : option X) : list X := match x with Some y => [y] | None => [] end.

Definition first_power (m : model) (w : powers_witness) : zmatrix :=
  rounded (state_count m) (powers_scale w) (qkernel m).

Definition gamma_of (m : model) (w : powers_witness) : Q * Q :=
  let first := first_power m w in
  (mu_below (state_count m) (powers_scale w) first,
   mu_above (state_count m) (powers_scale w) first).

Definition checkpoints_of (m : model) (w : option powers_witness) : list checkpoint :=
  match w with
  | Some w => checkpoints (state_count m) (powers_scale w) (first_power m w) (powers_gaps w)
  | None => []
  end.

Definition least_mass (q : query) (summaries : list poisson_summary) : Q :=
  fold_right (fun s => qmin (mass_up s (qlength q)))
             (qnat (length_pairs (query_basis q))) summaries.

Definition share (m : model) (q : query) (w : witnesses) : shared :=
  let points := checkpoints_of m (given_powers w) in
  let summaries := map (summarise m (query_basis q)) (listed (given_poisson w)) in
  {| shared_gamma := map (gamma_of m) (listed (given_powers w));
     shared_sums := sum_bound points;
     shared_rates := flat_map (fun rate => rates rate points) (listed (given_rate w));
     shared_summaries := summaries;
     shared_mass := least_mass q summaries;
     shared_deviation := deviation_up q |}.

(** * The table *)

Record method := {
  method_name : string;
  (** The witnesses that it reads. *)
  method_needs : list string;
  (** Whether the problem is too large for it. *)
  method_declines : model -> query -> witnesses -> bool;
  method_shows : model -> query -> witnesses -> shared -> list claim }.

Definition never (_ : model) (_ : query) (_ : witnesses) : bool := false.

Definition mixing_method : method :=
  {| method_name := "mixing"; method_needs := ["powers"; "rate"]; method_declines := never;
     method_shows _ q _ s :=
       map (fun '(low, high) => Gamma (Some low) (Some high)) (shared_gamma s) ++
       flat_map (fun total => [SumMu total; Eta (1 + total)]) (shared_sums s) ++
       flat_map (fun '(C, theta) => [Rate (Some C) (Some theta);
                                     EntryRadius (entry_radius_up q (shared_deviation s) C theta)])
                (shared_rates s) |}.

Definition radius_methods : list method := [
  {| method_name := "theorem3"; method_needs := ["powers"; "rate"; "poisson"];
     method_declines := never;
     method_shows _ q _ s :=
       map (fun '(C, theta) => Radius (theorem3_up q (shared_deviation s) (shared_mass s) C theta))
           (shared_rates s) |};
  {| method_name := "sharpened"; method_needs := ["powers"; "poisson"]; method_declines := never;
     method_shows _ q _ s :=
       map (fun total => Radius (sharpened_up q (shared_deviation s) (shared_mass s) total))
           (shared_sums s) |};
  {| method_name := "variance"; method_needs := ["poisson"]; method_declines := never;
     method_shows _ q _ s :=
       flat_map (fun summary =>
         [Radius (variance_up summary (qlength q) (query_delta q));
          AnyStartRadius (variance_any_start_up summary (qlength q) (query_delta q))])
         (shared_summaries s) |};
  {| method_name := "martingale"; method_needs := ["poisson"; "martingale"];
     method_declines m q _ :=
       match affordable_contexts m q with Some _ => false | None => true end;
     method_shows m q w _ :=
       flat_map (fun '(poisson, psi) =>
                   map AnyStartRadius (listed (martingale_radius m q poisson psi)))
                (listed (given_martingale w)) |};
  {| method_name := "moment"; method_needs := ["poisson"; "moment"];
     method_declines m q w :=
       existsb (fun given => if moment_contexts m q given then false else true)
               (listed (given_moment w));
     method_shows m q w _ :=
       map AnyStartRadius (flat_map (moment_radii m q) (listed (given_moment w))) |} ].

Definition methods : list method := mixing_method :: radius_methods.

(** * Soundness *)

Section Soundness.
Variables (m : model) (q : query) (w : witnesses).
Hypothesis Hposed : well_posed m q.
Notation a := (denote m).
Notation B := (query_basis q).
Notation s := (share m q w).
Let Ha : probabilistic a := posed_probabilistic m q Hposed.
Let HB : valid_basis a B := posed_basis m q Hposed.
Let Hdelta := posed_delta m q Hposed.
Let Hwindow := window_positive a B HB.
Let Hfew : few_powers (mu_le a) := proj1 (proj1 mixing a Ha).
Let Hrounded : rounded_powers a := proj1 (proj2 (proj1 mixing a Ha)).

Lemma checkpoints_of_sound given : checkpoints_hold (mu_le a) 0 (checkpoints_of m given).
Proof. destruct given; [|exact I]. now apply checkpoints_sound, rounded_below. Qed.

Lemma shared_gamma_sound low high :
  In (low, high) (shared_gamma s) -> claim_holds m q (Gamma (Some low) (Some high)).
Proof.
  intros (powers & [= <- <-] & _)%in_map_iff.
  pose proof (rounded_below m (powers_scale powers) Ha Hrounded) as Hfirst. split.
  - intros bound. now apply mu_below_sound.
  - now apply mu_above_sound.
Qed.

Lemma shared_sums_sound total : In total (shared_sums s) -> sum_mu_le (mu_le a) (Q2R total).
Proof. apply (sum_bound_sound _ Hfew), checkpoints_of_sound. Qed.

Lemma shared_rates_sound C theta :
  In (C, theta) (shared_rates s) -> geometric (mu_le a) (Q2R C) (Q2R theta).
Proof.
  intros (rate & _ & Hin)%in_flat_map. revert Hin.
  apply (rates_sound _ Hfew); [now intros k c []|apply checkpoints_of_sound].
Qed.

Lemma shared_mass_sound : mass a B (steps q) <= Q2R (shared_mass s).
Proof.
  cbn [shared_mass share]. induction (listed (given_poisson w)) as [|poisson rest IH];
    cbn [least_mass map fold_right].
  - rewrite Q2R_qnat.
    apply mass_le_length_pairs; auto using probabilistic_stochastic, steps_positive.
  - rewrite Q2R_qmin. apply Rmin_glb; [now apply mass_up_sound|exact IH].
Qed.

Lemma mixing_method_sound c : In c (method_shows mixing_method m q w s) -> claim_holds m q c.
Proof.
  intros [Hin|[Hin|Hin]%in_app_iff]%in_app_iff.
  - apply in_map_iff in Hin as ([low high] & <- & Hin). now apply shared_gamma_sound.
  - apply in_flat_map in Hin as (total & Htotal%shared_sums_sound & [<-|[<-|[]]]); [assumption|].
    intros T. autorewrite with q2r. now apply (proj1 mixing a Ha).
  - apply in_flat_map in Hin as ([C theta] & Hrate%shared_rates_sound & [<-|[<-|[]]]).
    + now exists (Q2R C), (Q2R theta).
    + intros uv Huv. pose proof Hrate as (HC & Htheta & _). eapply (entry_radius_weaken m Ha).
      * apply (entry_radius_under q Hdelta Hwindow); [lra|assumption].
      * apply theorem2; auto using steps_positive, entry_word_length.
Qed.

Theorem methods_sound meth c :
  In meth methods -> In c (method_shows meth m q w s) -> claim_holds m q c.
Proof.
  pose proof (probabilistic_stochastic a Ha) as Hstochastic.
  intros [<-|[<-|[<-|[<-|[<-|[<-|[]]]]]]]; [apply mixing_method_sound|..]; cbn [method_shows].
  - intros ([C theta] & <- & Hrate%shared_rates_sound)%in_map_iff.
    pose proof Hrate as (HC & Htheta & _). eapply (is_radius_mono _ _ _ _ _ _ Hstochastic).
    + apply (theorem3_under q Hdelta Hwindow); [lra|assumption].
    + apply strict_is_radius, theorem3; auto using steps_positive, shared_mass_sound.
  - intros (total & <- & Htotal%shared_sums_sound)%in_map_iff.
    eapply (is_radius_mono _ _ _ _ _ _ Hstochastic).
    + apply (sharpened_under q Hdelta Hwindow). destruct Htotal as (b & _ & Hsums). exact (Hsums O).
    + apply (proj1 sharpened a Ha); auto using steps_positive, shared_mass_sound.
  - intros (summary & (poisson & <- & _)%in_map_iff & [<-|[<-|[]]])%in_flat_map.
    + now apply variance_up_sound.
    + now apply variance_any_start_up_sound.
  - intros ([poisson psi] & _ & (r & <- & Hr)%in_map_iff)%in_flat_map.
    apply (martingale_radius_sound m q poisson psi r Hposed).
    destruct (martingale_radius m q poisson psi); [destruct Hr as [->|[]]|]; easy.
  - intros (r & <- & (given & _ & Hr)%in_flat_map)%in_map_iff.
    exact (moment_radii_sound m q Hposed given r Hr).
Qed.
End Soundness.
