(** The checker, from the text of a certificate to a finding on each claim, and its soundness.

    A claim is verified if a method shows one that implies it. If not, it is a reason to reject,
    unless it may rest on something that this checker does not know. *)
From Spectral Require Export Checker.Certificate.
Local Open Scope string_scope.

Inductive finding :=
| Verified (c : claim)
| NotCovered
| Unjustified (c : claim) (shown : list claim).

Inductive verdict :=
| Malformed (at_place cause : string)
(** The weights are not probabilities, or do not sum to 1. *)
| NotProbabilistic
(** The problem is of a kind that is not covered. *)
| NothingCovered (paths : list path)
| Judged (p : problem) (findings : list (path * finding)).

(** Whether a claim is about as large as a radius that is not covered, or larger. Each is rounded
    by itself, so they may differ in the twelfth digit. *)
Definition reaches (c : claim) (other : Q) : bool :=
  match c with
  | Radius r | AnyStartRadius r => qle other (r * Qmake 1000000001 1000000000)
  | _ => false
  end.

Section Judging.
Variables (p : problem) (others : list Q).
(** Each method, with what it shows. *)
Variable results : list (method * list claim).

Definition results_for (r : row) : list (method * list claim) :=
  filter (fun result => is_among (row_methods r) (method_name (fst result))) results.

Definition may_rest_on_unknown (r : row) (c : claim) : bool :=
  row_is_least r && match others with
                    | [] => has_unknown_witness p
                    | _ => existsb (reaches c) others
                    end ||
  existsb (fun '(meth, shown) =>
    existsb (is_among (extended_witnesses (problem_witnesses p))) (method_needs meth) ||
    match shown with
    | [] => has_unknown_witness p ||
            method_declines meth (problem_model p) (problem_query p) (problem_witnesses p)
    | _ => false
    end) (results_for r).

Definition judge (known : option (row * claim)) : finding :=
  match known with
  | None => NotCovered
  | Some (r, c) =>
      let shown := flat_map snd (results_for r) in
      if existsb (fun fact => implies fact c) shown then Verified c
      else if may_rest_on_unknown r c then NotCovered
      else Unjustified c shown
  end.
End Judging.

Definition run_methods (p : problem) : list (method * list claim) :=
  let m := problem_model p in let q := problem_query p in let w := problem_witnesses p in
  let s := share m q w in map (fun meth => (meth, method_shows meth m q w s)) methods.

Definition check (contents : string) : verdict :=
  match read_certificate contents with
  | Error at_place cause => Malformed at_place cause
  | Ok {| certificate_problem := None; certificate_claims := claims |} =>
      NothingCovered (map fst claims)
  | Ok {| certificate_problem := Some p; certificate_claims := claims; unknown_radii := others |} =>
      if is_well_posed (problem_model p) (problem_query p) then
        let results := run_methods p in
        Judged p (map (fun '(at_path, known) => (at_path, judge p others results known)) claims)
      else NotProbabilistic
  end.

(** * Soundness *)

Lemma run_methods_sound p result c : well_posed (problem_model p) (problem_query p) ->
  In result (run_methods p) -> In c (snd result) ->
  claim_holds (problem_model p) (problem_query p) c.
Proof.
  intros Hposed. pose proof (methods_sound _ _ (problem_witnesses p) Hposed) as Hsound.
  unfold run_methods. revert Hsound. generalize methods.
  intros table Hsound (meth & <- & Hmeth)%in_map_iff. now apply Hsound.
Qed.

Lemma judge_verified p others results known c : judge p others results known = Verified c ->
  exists r result fact,
  known = Some (r, c) /\ In result results /\ In fact (snd result) /\ implies fact c = true.
Proof.
  destruct known as [[r claimed]|]; [|discriminate]. unfold judge. cbv zeta.
  destruct (existsb _ _) eqn:Himplied; [|now destruct (may_rest_on_unknown _ _ _ _ _)].
  intros [= ->].
  apply existsb_exists in Himplied as (fact & (result & Hresult & Hfact)%in_flat_map & Himplies).
  apply filter_In in Hresult as [Hresult _]. now exists r, result, fact.
Qed.

(** Claim by claim: the problem and the claim are the text's own, and the claim is true. *)
Theorem check_sound contents p findings at_path c :
  check contents = Judged p findings -> In (at_path, Verified c) findings ->
  (exists read r, read_certificate contents = Ok read /\ certificate_problem read = Some p /\
                  In (at_path, Some (r, c)) (certificate_claims read)) /\
  well_posed (problem_model p) (problem_query p) /\
  claim_holds (problem_model p) (problem_query p) c.
Proof.
  unfold check. pose proof run_methods_sound as Hrun. revert Hrun.
  generalize run_methods, (read_certificate contents). intros run reading Hrun.
  destruct reading as [[[found|] claims others]|]; [|discriminate..].
  destruct (is_well_posed _ _) eqn:Hposed; [|discriminate]. apply is_well_posed_sound in Hposed.
  intros [= -> <-] ([claim_path known] & [-> Hjudged]%pair_equal_spec & Hin)%in_map_iff.
  apply judge_verified in Hjudged as (r & result & fact & -> & Hresult & Hfact & Himplies).
  split; [eexists _, r; now repeat split|]. split; [assumption|].
  apply (implies_sound _ _ (posed_probabilistic _ _ Hposed) _ _ Himplies).
  exact (Hrun p result fact Hposed Hresult Hfact).
Qed.

Definition verifies (contents : string) (m : model) (q : query) (c : claim) : Prop :=
  exists p findings at_path, check contents = Judged p findings /\
  problem_model p = m /\ problem_query p = q /\ In (at_path, Verified c) findings.

Theorem checker : checker_statement verifies.
Proof.
  intros contents m q c (p & findings & at_path & Hcheck & <- & <- & Hin).
  destruct (check_sound _ _ _ _ _ Hcheck Hin) as (_ & [Ha HB _ _ _] & Hholds).
  exact (conj Ha (conj HB Hholds)).
Qed.
