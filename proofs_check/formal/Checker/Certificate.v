(** Reading a whole certificate: its problem, and each claim that is not null, with its path. *)
From Spectral Require Export Checker.Methods.
Local Open Scope string_scope.

(** The keys that lead to a claim, such as ["radius"; "best"]. *)
Definition path := list string.

Fixpoint leaves (above : path) (found : json) : list (path * json) :=
  match found with
  | Null => []
  | Object below => flat_map (fun '(key, inner) => leaves (above ++ [key])%list inner) below
  | _ => [(above, found)]
  end.

Definition same_path (p p' : path) : bool := if list_eq_dec string_dec p p' then true else false.

(** * The claims that are covered *)

Record row := {
  row_path : path;
  (** The claim, from the object that holds all claims. *)
  row_claim : node -> result claim;
  (** The names of the methods that may show it. *)
  row_methods : list string;
  (** Whether it is the least of several radii, some of which may not be covered. *)
  row_is_least : bool }.

Definition bound_row (make : Q -> claim) (p : path) (names : list string) (is_least : bool) : row :=
  {| row_path := p; row_methods := names; row_is_least := is_least;
     row_claim claims := do x <- number (fold_left field p claims); Ok (make x) |}.

Definition mixing_row (key : string) (read : node -> result claim) : row :=
  {| row_path := ["mixing"; key]; row_methods := ["mixing"]; row_is_least := false;
     row_claim claims := read (field claims "mixing") |}.

Definition read_gamma (mixing : node) : result claim :=
  do ends <- sized_list_of 2 (optional number) (field mixing "gamma");
  Ok (Gamma (nth 0 ends None) (nth 1 ends None)).

(** C and θ make one claim, which stands at both paths. *)
Definition read_rate_claim (mixing : node) : result claim :=
  do C <- optional number (field mixing "C");
  do theta <- optional number (field mixing "theta"); Ok (Rate C theta).

Definition radius_names : list string := map method_name radius_methods.

Definition rows : list row :=
  [mixing_row "gamma" read_gamma;
   mixing_row "C" read_rate_claim;
   mixing_row "theta" read_rate_claim;
   bound_row SumMu ["mixing"; "sum_mu"] ["mixing"] false;
   bound_row Eta ["mixing"; "eta"] ["mixing"] false;
   bound_row EntryRadius ["entry_radius"] ["mixing"] false;
   bound_row Radius ["radius"; "best"] radius_names true;
   bound_row AnyStartRadius ["any_start_radius"] radius_names true]
  ++ map (fun name => bound_row Radius ["radius"; name] [name] false) radius_names.

(** * The certificate *)

Record certificate := {
  certificate_problem : option problem;
  (** A claim that the checker knows comes with its row and its meaning. *)
  certificate_claims : list (path * option (row * claim));
  (** The values under "radius" that no row reads. *)
  unknown_radii : list Q }.

Definition row_at (p : path) : option row := find (fun r => same_path p (row_path r)) rows.

Definition read_claim (claims : node) (p : path) : result (path * option (row * claim)) :=
  match row_at p with
  | Some r => do c <- row_claim r claims; Ok (p, Some (r, c))
  | None => Ok (p, None)
  end.

Definition unknown_radius (leaf : path * json) : list Q :=
  match fst leaf, row_at (fst leaf), number {| place := ""; value := snd leaf |} with
  | first :: _, None, Ok x => if first =? "radius" then [x] else []
  | _, _, _ => []
  end.

Definition read_certificate (contents : string) : result certificate :=
  do document <- parse_json contents;
  let root := {| place := ""; value := document |} in
  let claims := field root "claims" in
  do _ <- require (negb (is_null claims)) "" "it is not a certificate, for it has no claims";
  do _ <- require_object claims;
  do _ <- require_version_one (field root "version");
  do found <- read_problem root;
  let all := leaves [] (value claims) in
  do read <- map_result (read_claim claims) (map fst all);
  Ok {| certificate_problem := found; certificate_claims := read;
        unknown_radii := flat_map unknown_radius all |}.
