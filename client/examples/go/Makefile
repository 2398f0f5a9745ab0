# Builds against Debian's Go libraries, which are laid out as a GOPATH and need no network.
PROTO := ../../../proto
FILES := $(wildcard $(PROTO)/multiplane/v1/*.proto)

build/knot: knot.go $(FILES)
	mkdir -p build/src
	protoc -I $(PROTO) --go_out=build/src --go-grpc_out=build/src $(FILES)
	GO111MODULE=off GOPATH="$(CURDIR)/build:/usr/share/gocode" go build -o $@ knot.go
