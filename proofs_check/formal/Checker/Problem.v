(** Reading a certificate's model, query and witnesses, as docs/reference/certificate.md has them.

    The reading of the model and the query defines what a verified claim is about. That of the
    witnesses needs no trust, since the checker is sound for any witnesses. *)
From Spectral Require Export Checker.Fields Checker.Decay Checker.Moment.
Local Open Scope string_scope.
Local Open Scope Z_scope.

Definition within_limit (size limit : Z) (n : node) (what : string) : result unit :=
  require (size <=? limit) (place n)
          ("the proved checker takes at most " ++ decimal limit ++ " " ++ what).

(** * The model and the query *)

Definition model_fields := ["version"; "alphabet"; "initial"; "final"; "transitions"; "end_symbol"].
Definition query_fields := ["prefixes"; "suffixes"; "length"; "delta"; "target_error"].

Definition require_version_one (n : node) : result unit :=
  do version <- number n; require (qeq version 1) (place n) "this release reads version 1 only".

Definition read_alphabet (n : node) : result (list string) :=
  do names <- list_of text n;
  do _ <- within_limit (count names) 10000 n "symbols";
  if distinct String.eqb names then Ok names else fail n "expected different names".

Definition read_model (alphabet : list string) (n : node) : result model :=
  do _ <- optional require_version_one (field n "version");
  do alpha <- list_of number (field n "initial");
  do _ <- within_limit (count alpha) 500 n "states";
  do _ <- within_limit (count alphabet * count alpha ^ 2) 4000000 n "weights, zeros included";
  let size := List.length alpha in
  do beta <- optional (sized_list_of size number) (field n "final");
  let transitions := field n "transitions" in
  do _ <- require (forallb (is_among alphabet) (map fst (members transitions)))
                  (place transitions) "a key is not in the alphabet";
  do matrices <- map_result (fun symbol => square_matrix size (field transitions symbol)) alphabet;
  Ok {| model_initial := alpha;
        model_final := match beta with Some given => given | None => repeat 1%Q size end;
        model_transitions := matrices |}.

Fixpoint read_symbol (alphabet : list string) (n : node) : result nat :=
  do name <- text n;
  match alphabet with
  | [] => fail n "it is not in the alphabet"
  | first :: others =>
      if String.eqb name first then Ok O else do index <- read_symbol others n; Ok (S index)
  end.

Definition read_word (alphabet : list string) (n : node) : result word :=
  do w <- list_of (read_symbol alphabet) n;
  do _ <- within_limit (count w) 64 n "symbols in a word"; Ok w.

Definition read_query (alphabet : list string) (m : model) (n : node) : result query :=
  do U <- list_of (read_word alphabet) (field n "prefixes");
  do V <- list_of (read_word alphabet) (field n "suffixes");
  do t <- whole_number 256 (field n "length");
  do delta <- number (field n "delta");
  let B := {| prefixes := U; suffixes := V |} in
  let q := {| query_basis := B; query_length := t; query_delta := delta |} in
  do _ <- within_limit (count U * count V) 40000 n "entries in a block";
  do _ <- within_limit (count U * count V * Z.of_nat (window B) * count (model_initial m) ^ 2)
                       100000000 n "for the product of entries, L and states squared";
  do _ <- require (qlt 0 delta && qlt delta 1) (place (field n "delta"))
                  "expected a number strictly between 0 and 1";
  if valid_query m q then Ok q
  else fail n "expected different prefixes and different suffixes, not both just the empty word".

(** * The witnesses *)

Record witnesses := {
  given_powers : option powers_witness;
  given_rate : option rate_witness;
  given_poisson : option poisson_witness;
  given_martingale : option (poisson_witness * option (list Q));
  given_moment : option moment_witness;
  (** The names of those that have a field which this checker does not know. *)
  extended_witnesses : list string }.

Definition witness_fields : list (string * list string) :=
  [("powers", ["scale"; "exponents"; "stationary"]); ("rate", ["power"; "theta"]);
   ("poisson", ["stationary"; "potential"]); ("martingale", ["poisson"; "psi"]);
   ("moment", ["orders"; "shape"; "poisson"])].

(** Witnesses that serve only claims which are not covered. *)
Definition other_witnesses := ["precision"; "spectrum"; "quantile"].

Fixpoint ones (p : positive) : Z :=
  match p with xH => 1 | xO half => ones half | xI half => ones half + 1 end.

Definition read_powers (size : nat) (n : node) : result powers_witness :=
  do scale <- whole_number 8192 (field n "scale");
  do exponents <- list_of (whole_number 256) (field n "exponents");
  let gaps :=
    map (fun '(k, before) => Zpos k - Zpos before) (combine exponents (xH :: exponents)) in
  do _ <- require (forallb (Z.ltb 0) gaps) (place (field n "exponents"))
                  "expected numbers that increase from 2";
  let gaps := map Z.to_pos gaps in
  let products := zsum gaps ones + Zpos (Pos.size (fold_left Pos.max gaps xH)) in
  let cost := 1 + (Zpos (Pos.size scale) / 256) ^ 2 in
  do _ <- within_limit (products * Z.of_nat size ^ 3 * cost) 1000000000 n "multiplications";
  Ok {| powers_scale := scale; powers_gaps := gaps |}.

Definition read_rate (n : node) : result rate_witness :=
  do K <- whole_number 256 (field n "power");
  do theta <- number (field n "theta");
  Ok {| rate_power := K; rate_theta := theta |}.

Definition read_poisson (size : nat) (n : node) : result poisson_witness :=
  do p <- sized_list_of size number (field n "stationary");
  do G <- square_matrix size (field n "potential");
  Ok {| witness_stationary := p; witness_potential := G |}.

Definition read_own_poisson (size : nat) (shared : node) (n : node) : result poisson_witness :=
  do _ <- require_object n;
  let own := field n "poisson" in read_poisson size (if is_null own then shared else own).

Definition read_martingale (size : nat) (shared : node) (n : node) :=
  do poisson <- read_own_poisson size shared n;
  do psi <- optional (list_of number) (field n "psi");
  Ok (poisson, psi).

Definition read_half_order (n : node) : result nat :=
  do order <- whole_number 6 n;
  match order with xO half => Ok (Pos.to_nat half) | _ => fail n "expected an even number" end.

Definition read_shape_entry (n : node) : result Z :=
  do x <- number n;
  let whole := floor_at 1 x in
  if qeq x (qint whole) && (Z.abs whole <=? 4398046511104) then Ok whole
  else fail n "expected a whole number from -2^42 to 2^42".

Definition read_shape (d : nat) (n : node) : result shape_witness :=
  let matrix := sized_list_of d (sized_list_of d read_shape_entry) in
  do scale <- whole_number 32 (field n "scale");
  do Y <- matrix (field n "Y");
  do rows <- matrix (field n "S");
  Ok {| shape_scale := scale; shape_Y := Y; shape_S := rows |}.

Definition read_moment (size d : nat) (shared : node) (n : node) : result moment_witness :=
  do poisson <- read_own_poisson size shared n;
  do halves <- list_of read_half_order (field n "orders");
  do _ <- within_limit (count halves) 32 (field n "orders") "orders";
  do shape <- optional (read_shape d) (field n "shape");
  Ok {| moment_poisson := poisson; moment_halves := halves; moment_shape := shape |}.

Definition read_witnesses (size d : nat) (n : node) : result witnesses :=
  let extended :=
    map fst (filter (fun '(name, known) => has_other_fields known (field n name)) witness_fields) in
  (* An extended witness may lack the usual fields. It is then left out, and is no fault. *)
  let read {X} (needs : list string) (reader : node -> result X) name :=
    match optional reader (field n name) with
    | Error at_place cause =>
        if existsb (is_among extended) (name :: needs) then Ok None else Error at_place cause
    | found => found
    end in
  do powers <- read [] (read_powers size) "powers";
  do rate <- read [] read_rate "rate";
  do poisson <- read [] (read_poisson size) "poisson";
  do martingale <- read ["poisson"] (read_martingale size (field n "poisson")) "martingale";
  do moment <- read ["poisson"] (read_moment size d (field n "poisson")) "moment";
  Ok {| given_powers := powers; given_rate := rate; given_poisson := poisson;
        given_martingale := martingale; given_moment := moment; extended_witnesses := extended |}.

(** * The three together *)

Record problem := {
  problem_alphabet : list string;
  problem_model : model;
  problem_query : query;
  problem_witnesses : witnesses;
  has_unknown_witness : bool }.

(** Nothing, if the certificate is not about one trajectory of a probabilistic automaton. A field
    that is not known here, such as an environment's "kind", may change what every claim means. *)
Definition read_problem (root : node) : result (option problem) :=
  let model_node := field root "model" in
  let query_node := field root "query" in
  let given := field root "witnesses" in
  do _ <- map_result require_object [model_node; query_node; given];
  if has_other_fields model_fields model_node || has_other_fields query_fields query_node
     || negb (is_null (field given "cones")) then Ok None else
  do alphabet <- read_alphabet (field model_node "alphabet");
  do m <- read_model alphabet model_node;
  do q <- read_query alphabet m query_node;
  let known := (map fst witness_fields ++ other_witnesses)%list in
  let unknown := has_other_fields known given in
  if unknown && negb (has_probabilistic_form m) then Ok None else
  do w <- read_witnesses (state_count m) (List.length (entries (query_basis q))) given;
  Ok (Some {| problem_alphabet := alphabet; problem_model := m; problem_query := q;
              problem_witnesses := w; has_unknown_witness := unknown |}).
