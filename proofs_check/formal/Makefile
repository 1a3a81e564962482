# `make` checks every proof, and `make Folder/File.vo` one file and what it needs.
SOURCES := $(sort $(patsubst ./%,%,$(shell find . -name '*.v')))
LIBRARY := -Q . Spectral

.PHONY: all clean
.DELETE_ON_ERROR:

all: $(SOURCES:.v=.vo)

%.vo: %.v
	coqc -q -noglob $(LIBRARY) $<

proved-checker: Checker/Extraction.vo driver.ml
	ocamlfind ocamlopt -package zarith -linkpkg -w -a extracted.mli extracted.ml driver.ml -o $@

clean:
	find . \( -name '*.vo' -o -name '*.vo[ks]' -o -name '.*.aux' -o -name '.*.cache' \) -delete
	rm -f .depend extracted.* driver.cm[ix] driver.o proved-checker

# Listed afresh each time, so that a file that was moved or deleted leaves no stale rule.
ifneq ($(MAKECMDGOALS),clean)
$(shell coqdep $(LIBRARY) $(SOURCES) > .depend)
include .depend
endif
