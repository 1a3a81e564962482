(** The checker accepts a certificate for the repeater, and rejects a smaller claim.

    The radii are left as formulas here, since the kernel is slow at long arithmetic. The tests
    run the extracted checker on those. *)
From Spectral Require Import Checker.Checker Checker.Variance Checker.Martingale.
Local Open Scope string_scope.
Local Open Scope Q_scope.

Definition repeater_model : model := {|
  model_initial := [1 # 2; 1 # 2];
  model_final := [1; 1];
  model_transitions := [[[3 # 4; 0]; [1 # 4; 0]]; [[0; 1 # 4]; [0; 3 # 4]]] |}.

Definition repeater_certificate (sum_mu : string) : string := "{
  ""version"": 1,
  ""model"": {
    ""alphabet"": [""a"", ""b""], ""initial"": [""1/2"", ""1/2""],
    ""transitions"": {""a"": [[""3/4"", 0], [""1/4"", 0]], ""b"": [[0, ""1/4""], [0, ""3/4""]]}},
  ""query"": {""prefixes"": [[]], ""suffixes"": [[""a""]], ""length"": 1000, ""delta"": ""1/20""},
  ""witnesses"": {""powers"": {""scale"": 16, ""exponents"": [2]}},
  ""claims"": {""mixing"": {""sum_mu"": " ++ sum_mu ++ "}}}".

Definition symbol_query : query :=
  {| query_basis := {| prefixes := [[]]; suffixes := [[0%nat]] |};
     query_length := 1000; query_delta := 1 # 20 |}.

Example accepted : verifies (repeater_certificate "3") repeater_model symbol_query (SumMu 3).
Proof.
  eexists _, _, _. split; [lazy; reflexivity|]. do 2 (split; [reflexivity|]). now left.
Qed.

Example checker_example : sum_mu_le (mu_le (denote repeater_model)) (Q2R 3).
Proof. apply (checker _ _ _ _ accepted). Qed.

(** Σμ is 2. *)
Example rejected :
  match check (repeater_certificate "1.9") with
  | Judged _ [(_, Unjustified _ _)] => True
  | _ => False
  end.
Proof. lazy -[MixingRadii.deviation_up]. exact I. Qed.

Definition exact_witness : poisson_witness :=
  {| witness_stationary := [1 # 2; 1 # 2]; witness_potential := [[1; -1]; [-1; 1]] |}.

(** These are the constants that Examples/Variance.v finds by hand. *)
Example checked_constants :
  let summary := summarise repeater_model (query_basis symbol_query) exact_witness in
  summary_rate summary == 3 # 4 /\ summary_floor summary == 0 /\ summary_offset summary == 0 /\
  mass_up summary (qlength symbol_query) == 501 # 1000.
Proof. now lazy. Qed.

Definition double_zero_query : query :=
  {| query_basis := {| prefixes := [[0%nat]]; suffixes := [[0%nat]] |};
     query_length := 1000000; query_delta := 1 # 20 |}.

(** Two pairs can occur, so ψ has two values. *)
Example martingale_radius_found :
  exists r, martingale_radius repeater_model double_zero_query exact_witness (Some [3 # 2; 0])
            = Some r.
Proof. eexists. lazy -[radius_from_tables]. reflexivity. Qed.

Example wrong_psi_refused :
  martingale_radius repeater_model double_zero_query exact_witness (Some [0; 0; 0; 0]) = None.
Proof. reflexivity. Qed.
