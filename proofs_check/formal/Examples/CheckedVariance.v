(** The checker on the repeater: its hypotheses hold, and it finds the constants found by hand. *)
From Spectral Require Import Checker.Variance Examples.Variance.
Local Open Scope Q_scope.

Definition repeater_model : model := {|
  model_initial := [1 # 2; 1 # 2];
  model_final := [1; 1];
  model_transitions := [[[3 # 4; 0]; [1 # 4; 0]]; [[0; 1 # 4]; [0; 3 # 4]]] |}.
Definition symbol_query : query :=
  {| query_basis := one_symbol; query_length := 1000; query_delta := 1 # 20 |}.
Definition exact_witness : poisson_witness :=
  {| witness_stationary := [1 # 2; 1 # 2]; witness_potential := [[1; -1]; [-1; 1]] |}.

Local Notation summary := (summarise repeater_model one_symbol exact_witness).

Example checked_constants :
  summary_rate summary == 3 # 4 /\ summary_floor summary == 0 /\ summary_offset summary == 0 /\
  mass_up summary (qlength symbol_query) == 501 # 1000.
Proof. now lazy. Qed.

Example checked_variance :
  is_radius (denote repeater_model) one_symbol (steps symbol_query) (Q2R (1 # 20))
            (Q2R (variance_up summary (qlength symbol_query) (1 # 20))).
Proof.
  apply (variance_up_sound repeater_model symbol_query); [|apply le_n].
  now apply is_well_posed_sound.
Qed.
