# `make demo` and `make test` make their own environment in .venv.
PYTHON ?= python3
VENV ?= .venv
BIN := $(abspath $(VENV))/bin
KERNELS := $(wildcard csrc/*.* csrc/*/*.*) setup.py
DEMO := build/demo
EXTRAS := $(addprefix $(VENV)/with-,report parquet)
export PATH := $(BIN):$(PATH)

.PHONY: demo test lint mallet sanitize package bench experiments reference clean
.DELETE_ON_ERROR:
.PRECIOUS: $(VENV)/with-%

$(VENV)/installed: pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install --quiet "setuptools>=77" "Cython>=3.3"
	$(BIN)/pip install --quiet --no-build-isolation --editable .
	@touch $@ $(VENV)/built

$(VENV)/built: $(KERNELS) | $(VENV)/installed
	$(BIN)/python setup.py --quiet build_ext --inplace
	@touch $@

$(VENV)/with-%: $(VENV)/installed
	@$(BIN)/python -c "import tomllib; print(*tomllib.load(open('pyproject.toml', 'rb'))['project']['optional-dependencies']['$*'], sep='\n')" > $@.txt
	$(BIN)/pip install --quiet --requirement $@.txt
	@touch $@

demo: $(VENV)/built $(EXTRAS)
	mkdir -p $(DEMO)
	$(BIN)/plda import -i sample_data/train.tsv -o $(DEMO)/train.corpus
	$(BIN)/plda train -i $(DEMO)/train.corpus --stem english --topics-per-label 3 --latent-topics 2 -o $(DEMO)/sample.model
	$(BIN)/plda topics -m $(DEMO)/sample.model
	$(BIN)/plda infer -m $(DEMO)/sample.model -i sample_data/test.tsv --top 2 | head -n 7
	$(BIN)/plda evaluate -m $(DEMO)/sample.model -i sample_data/test.tsv
	$(BIN)/plda report -m $(DEMO)/sample.model -i sample_data/train.tsv -o $(DEMO)/report.html
	@echo "Open $(DEMO)/report.html in a browser."

test: $(VENV)/built $(EXTRAS) $(VENV)/with-mpi $(VENV)/with-test
	$(BIN)/pytest --numprocesses auto

lint: $(VENV)/with-lint $(EXTRAS) $(VENV)/with-mpi
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/cython-lint $(filter %.pyx %.pxd %.pxi,$(KERNELS))
	$(BIN)/mypy
	$(BIN)/lint-imports

# With MALLET_HOME=$PWD/build/mallet, the tests and benchmarks compare our commands with MALLET's.
CONDA ?= $(firstword $(foreach name,micromamba mamba conda,$(shell command -v $(name))) micromamba)
mallet: build/mallet/bin/mallet
build/mallet/bin/mallet:
	$(CONDA) create --quiet --yes --prefix $(abspath build/mallet) --override-channels --channel conda-forge mallet=2.0.8

# The kernels' tests again, on a copy built with bounds checks and the sanitizers (GCC on Linux).
# Every test takes part unless it is listed here, as one whose time goes to other programs.
UNSANITIZED := cli report test_docs.py mallet/test_against_mallet.py mallet/test_wrappers.py
sanitize: $(EXTRAS) $(VENV)/with-test
	rm -rf build/sanitize && mkdir -p build/sanitize
	tar -c --exclude '*.so' benchmarks csrc plda_cli tests sample_data setup.py pyproject.toml README.md LICENSE \
		| tar -x -C build/sanitize
	cd build/sanitize && PLDA_CHECKED=1 $(BIN)/python setup.py --quiet build_ext --inplace
	cd build/sanitize && LD_PRELOAD="$$(gcc -print-file-name=libasan.so) $$(gcc -print-file-name=libstdc++.so)" \
		ASAN_OPTIONS=detect_leaks=0 $(BIN)/python -m pytest --numprocesses auto \
		$(UNSANITIZED:%=--ignore tests/%)

# From an sdist to a wheel to a clean environment, and the main job outside the checkout.
package: $(VENV)/installed
	rm -rf build/package
	$(BIN)/pip install --quiet build
	$(BIN)/python -m build --outdir build/package > /dev/null
	$(PYTHON) -m venv build/package/venv
	build/package/venv/bin/pip install --quiet "$$(ls build/package/*.whl)[report,parquet]"
	cd build/package && unset PYTHONPATH && venv/bin/plda train -i ../../sample_data/train.tsv -o model \
		&& venv/bin/plda evaluate -m model -i ../../sample_data/test.tsv \
		&& venv/bin/plda report -m model -i ../../sample_data/test.tsv -o report.html

# `make bench BENCH=scale` runs another of the modules in benchmarks/.
BENCH ?= training
bench: $(VENV)/built $(EXTRAS) $(VENV)/with-bench $(VENV)/with-mpi
	$(BIN)/python -m benchmarks.$(BENCH)

experiments: $(VENV)/built $(EXTRAS) $(VENV)/with-bench
	$(MAKE) -C benchmarks/experiments PLDA=$(BIN)/plda PYTHON=$(BIN)/python

reference: $(VENV)/built $(VENV)/with-test
	$(BIN)/cog -r docs/commands.md

clean:
	rm -rf build dist $(VENV) *.egg-info
	find plda_cli -name '*.so' -delete
