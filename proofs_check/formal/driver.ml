(* Runs the extracted checker, and decides nothing itself. Standard input holds any number of
   certificates, each as its length in bytes on a line and then its text. Each gets one line of
   JSON in reply, in which a number is a string "numerator/denominator". *)
module E = Extracted

let quoted characters =
  let escape = function
    | ('"' | '\\' | '\000' .. '\031') as c -> Printf.sprintf "\\u%04x" (Char.code c)
    | c -> String.make 1 c in
  "\"" ^ String.concat "" (List.map escape characters) ^ "\""

let list show items = "[" ^ String.concat "," (List.map show items) ^ "]"
let record fields =
  "{" ^ String.concat "," (List.map (fun (key, text) -> "\"" ^ key ^ "\":" ^ text) fields) ^ "}"
let number { E.qnum; qden } = "\"" ^ Z.to_string qnum ^ "/" ^ Z.to_string qden ^ "\""
let optional = function Some x -> number x | None -> "null"
let rec natural = function E.O -> 0 | E.S n -> 1 + natural n
let words = list (list (fun symbol -> string_of_int (natural symbol)))

let claim c =
  let kind, values = match c with
    | E.Gamma (low, high) -> "Gamma", [low; high]
    | E.Rate (constant, theta) -> "Rate", [constant; theta]
    | E.SumMu x -> "SumMu", [Some x]
    | E.Eta x -> "Eta", [Some x]
    | E.EntryRadius x -> "EntryRadius", [Some x]
    | E.Radius x -> "Radius", [Some x]
    | E.AnyStartRadius x -> "AnyStartRadius", [Some x] in
  record ["kind", "\"" ^ kind ^ "\""; "values", list optional values]

let problem { E.problem_alphabet; problem_model = m; problem_query = q; _ } =
  record [
    "alphabet", list quoted problem_alphabet;
    "initial", list number m.E.model_initial;
    "transitions", list (list (list number)) m.E.model_transitions;
    "prefixes", words q.E.query_basis.E.prefixes;
    "suffixes", words q.E.query_basis.E.suffixes;
    "length", Z.to_string q.E.query_length;
    "delta", number q.E.query_delta ]

let finding (path, found) =
  record (("path", list quoted path) :: match found with
    | E.Verified c -> ["verified", claim c]
    | E.NotCovered -> []
    | E.Unjustified (c, shown) -> ["unjustified", claim c; "shown", list claim shown])

let verdict = function
  | E.Malformed (place, cause) -> record ["place", quoted place; "malformed", quoted cause]
  | E.NotProbabilistic -> record ["not_probabilistic", "true"]
  | E.NothingCovered paths -> record ["findings", list (fun p -> finding (p, E.NotCovered)) paths]
  | E.Judged (p, findings) -> record ["problem", problem p; "findings", list finding findings]

let reply text =
  try verdict (E.check (List.init (String.length text) (String.get text)))
  with Stack_overflow | Out_of_memory ->
    record ["place", "\"\""; "malformed", "\"it is too large for the proved checker\""]

let () =
  try
    while true do
      let length = int_of_string (input_line stdin) in
      print_endline (reply (really_input_string stdin length))
    done
  with End_of_file -> ()
