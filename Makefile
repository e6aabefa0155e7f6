CARGO_FLAGS = --manifest-path src/rust/Cargo.toml

.PHONY: document lint

# Regenerates the R wrappers, NAMESPACE and the help pages.
document:
	cd src && cargo run --quiet --manifest-path rust/Cargo.toml --bin document
	Rscript tools/document.R

lint:
	cargo fmt $(CARGO_FLAGS) --all --check
	cargo clippy $(CARGO_FLAGS) --workspace --all-targets -- -D warnings
	Rscript -e 'found <- lintr::lint_dir(); print(found); quit(status = length(found) > 0)'
