CARGO ?= cargo
PREFIX ?= $(HOME)/.local
# Public states and damaged cases, which are not ours to publish: corpus/, cases/ and tools/.
SAMPLES ?= ../shared
KILLS ?= 1000
REFACTORS ?= 40
TOOLS := $(CURDIR)/target/tools
WITH_TOOLS := STACKMEND_TOOLS="$(TOOLS)" PATH="$(TOOLS)/bin:$$PATH"

# The current Pulumi and real providers take long to build, so they are kept outside the checkout.
LAB ?= $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/stackmend/lab
IN_LAB = STACKMEND_LAB="$(LAB)" tests/lab/rig/offline tests/lab/rig/with-servers

.PHONY: build test lint e2e dist lab-install lab lab-sample faults agent-trial lab-fixtures corpus id-share soak bench bench-asking docs install install-check

build:
	$(CARGO) build --release --locked

# The archives of a release, in dist/, for this machine or for TARGET.
dist:
	CARGO="$(CARGO)" scripts/dist $(TARGET)

test:
	$(CARGO) test --locked

lint:
	$(CARGO) fmt --check
	$(CARGO) clippy --locked --all-targets -- -D warnings
# These are outside --all-targets, which would override naming them.
	$(CARGO) clippy --locked --test e2e --test corpus --test soak --test lab -- -D warnings
	$(CARGO) clippy --locked --lib --no-default-features -- -D warnings
	RUSTDOCFLAGS="-D warnings" $(CARGO) doc --locked --no-deps --lib
	tests/rig/tools.sh "$(TOOLS)" ruff actionlint shellcheck
	$(WITH_TOOLS) shellcheck scripts/*
	$(WITH_TOOLS) actionlint .github/workflows/*.yaml
	$(WITH_TOOLS) ruff check --no-cache tests
	$(WITH_TOOLS) ruff format --no-cache --check tests

e2e:
	tests/rig/tools.sh "$(TOOLS)" pulumi venv mcp jq curl
	$(WITH_TOOLS) $(CARGO) test --locked --test e2e
	tests/lab/rig/install "$(LAB)" cli
	$(WITH_TOOLS) STACKMEND_REFACTORS=$(REFACTORS) STACKMEND_CURRENT_CLI="$(LAB)/bin" $(CARGO) test --locked --test e2e

lab-install:
	tests/lab/rig/install "$(LAB)"

lab: lab-install
	$(CARGO) test --locked --test lab --no-run
	$(IN_LAB) $(CARGO) test --locked --offline --test lab -- $(ONLY)

# Every law on every provider, and a few scenarios.
lab-sample:
	$(MAKE) lab ONLY="laws:: scenarios::a_membership scenarios::a_cluster scenarios::a_moved scenarios::a_dynamic scenarios::the_gate scenarios::a_trial backends::every_job_on_postgres scenarios::under_kms stuck::a_rotated conversions::a_protected relations:: gate::our_changes_to_postgres cure_rate::"

# The whole set of planted faults, of which `make lab` has a sample.
faults:
	STACKMEND_ROUNDS=32 $(MAKE) lab ONLY="cure_rate --nocapture"

# Causes live faults, serves the tools for each in the new folder TRIAL, and judges what an agent made of them.
agent-trial:
	STACKMEND_TRIAL="$(abspath $(TRIAL))" $(MAKE) lab ONLY="agent:: --ignored --nocapture"

# Records fixtures/lab anew, from what the real providers write and print.
lab-fixtures:
	STACKMEND_RECORD=1 $(MAKE) lab

corpus:
	tests/rig/tools.sh "$(TOOLS)" pulumi
	$(WITH_TOOLS) STACKMEND_SAMPLES="$(abspath $(SAMPLES))" $(CARGO) test --locked --test corpus

# How many ids of the public states follow from their entries' inputs and the documents of these SDKs. It needs npm.
SDKS ?= aws@7.48.0 azure@6.40.0 cloudflare@6.22.1 gcp@10.1.0
id-share:
	set -e; scratch=$$(mktemp -d); trap 'rm -rf "$$scratch"' EXIT; \
	for sdk in $(SDKS); do \
		mkdir "$$scratch/$$sdk"; \
		(cd "$$scratch/$$sdk"; tar -xzf "$$(npm pack --silent "@pulumi/$$sdk")" --wildcards '*.d.ts'; rm ./*.tgz); \
	done; \
	STACKMEND_SDKS="$$scratch" STACKMEND_REPORT="$$scratch/report" STACKMEND_STATES="$(abspath $(SAMPLES))/corpus/states" \
		$(CARGO) test --locked --lib the_share_of_ids -- --ignored; \
	cat "$$scratch/report"

soak:
	STACKMEND_KILLS=$(KILLS) $(CARGO) test --locked --test soak -- --nocapture

bench:
	tests/rig/tools.sh "$(TOOLS)" pulumi jq jaq time
	$(WITH_TOOLS) $(CARGO) bench --locked --profile dist --bench speed
	$(MAKE) bench-asking

bench-asking: lab-install
	$(CARGO) bench --locked --profile dist --bench asking --no-run
	$(IN_LAB) $(CARGO) bench --locked --profile dist --offline --bench asking

# Rewrites what docs/ has from the code and the recipes, and from real runs.
docs:
	STACKMEND_WRITE_DOCS=1 $(CARGO) test --locked --lib --test suite is_current

install:
	$(CARGO) install --locked --path . --root "$(PREFIX)"
	"$(PREFIX)/bin/stackmend" man "$(PREFIX)/share/man/man1"
	mkdir -p "$(PREFIX)/share/bash-completion/completions"
	"$(PREFIX)/bin/stackmend" completions bash >"$(PREFIX)/share/bash-completion/completions/stackmend"

# Installs from the packaged archive, and does the main job with it in an empty folder.
# It builds apart: in target/, cargo would take the archive's build for the checkout's.
install-check:
	$(CARGO) package --locked --allow-dirty --no-verify
	set -e; scratch=$$(mktemp -d); trap 'rm -rf "$$scratch"' EXIT; \
	tar -xzf target/package/stackmend-*.crate -C "$$scratch"; \
	$(CARGO) install --locked --debug --path "$$scratch"/stackmend-* --root "$$scratch" --target-dir "$$scratch/target"; \
	rm -r "$$scratch"/stackmend-*; mkdir "$$scratch/empty"; cd "$$scratch/empty"; \
	../bin/stackmend apply - -r strip-fingerprint-inputs --expect 1 -o fixed.json <"$(CURDIR)/fixtures/drifted-show-secrets.json"; \
	../bin/stackmend apply fixed.json -r strip-fingerprint-inputs --expect-no-changes
