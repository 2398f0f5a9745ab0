PROTO := ../../../proto
NAMES := $(filter-out service,$(basename $(notdir $(wildcard $(PROTO)/multiplane/v1/*.proto))))
GENERATED := $(NAMES:%=build/multiplane/v1/%.pb.c)
CFLAGS ?= -O2 -std=c17 -Wall -Wextra -Werror

build/lorenz: lorenz.c ring.c ring.h nanopb.options $(NAMES:%=$(PROTO)/multiplane/v1/%.proto)
	mkdir -p build
	protoc -I $(PROTO) --nanopb_out=-q,-fnanopb.options:build $(filter %.proto,$^)
	$(CC) $(CFLAGS) -I build -o $@ lorenz.c ring.c $(GENERATED) -lprotobuf-nanopb -lm
