# The two papers' experiments, on public corpora. Copy this folder for a study of your own.
# It is safe under `make -j`: every target has its own file, and plda replaces a file only on success.

PLDA ?= plda
PYTHON ?= python3
CORPORA ?= $(or $(PLDA_CORPORA),../../../shared/corpora)
OUT ?= ../../build/experiments
# svg or png
PICTURE ?= svg

# Topics for each tag, and as many latent ones. LDA gets the same total.
SIZES ?= 1 2 4 8 16
TAGGED ?= $(CORPORA)/goodbooks.tsv.gz
TAGS ?= modelled-tags.txt
TRAIN = $(PLDA) train --quiet --min-doc-freq 5 --no-suggester
HTJS = $(PLDA) evaluate --quiet -i $(OUT)/tagged.corpus --modelled-labels $(TAGS) --max-tag-share 0.25

MODELS = $(SIZES:%=plda-%) $(SIZES:%=lda-%) pldp labeled-lda
TASKS = religion 20ng
CLASSIFIERS = conditional plda labeled-lda
CLASSIFIED = $(foreach task,$(TASKS),$(CLASSIFIERS:%=$(OUT)/$(task).%.scores) $(OUT)/$(task).baselines)
UNTIMED = $(OUT)/table1.tsv $(OUT)/figure3.tsv $(OUT)/classification.tsv

.PHONY: all
.DELETE_ON_ERROR:
.SECONDARY:
all: $(UNTIMED) $(OUT)/figure3.$(PICTURE) $(OUT)/figure4.$(PICTURE)

$(OUT):
	mkdir -p $@

# Tagged documents: Table 1 and Figures 3 and 4 of the PLDA paper.

$(OUT)/tagged.corpus: $(TAGGED) | $(OUT)
	$(PLDA) import --quiet -i $< -o $@

$(OUT)/plda-%.model: $(OUT)/tagged.corpus $(TAGS)
	$(TRAIN) -i $< --keep-labels $(TAGS) --topics-per-label $* --latent-topics $* -o $@

$(OUT)/lda-%.model: $(OUT)/tagged.corpus $(TAGS)
	$(TRAIN) -i $< --type lda --num-topics $$(($* * ($$(grep -c . $(TAGS)) + 1))) -o $@

$(OUT)/pldp.model $(OUT)/labeled-lda.model: $(OUT)/%.model: $(OUT)/tagged.corpus $(TAGS)
	$(TRAIN) -i $< --keep-labels $(TAGS) --type $* -o $@

$(OUT)/%.htjs: $(OUT)/%.model
	$(HTJS) -m $< --metric htjs --format tsv -o $@

$(OUT)/table1.tsv: $(OUT)/plda-5.model $(OUT)/plda-5.htjs
	$(HTJS) -m $< --details tags -o $@

$(OUT)/figure3.tsv: $(MODELS:%=$(OUT)/%.htjs)
	$(PYTHON) study.py correlations --plda "$(PLDA)" $^ > $@

# Timings wait for everything else, so that they have the machine to themselves.
$(OUT)/figure4.tsv: $(OUT)/tagged.corpus $(TAGS) | $(UNTIMED)
	$(PYTHON) study.py sweeps --plda "$(PLDA)" $< $(TAGS) $(SIZES) > $@

$(OUT)/%.$(PICTURE): $(OUT)/%.tsv
	$(PYTHON) plot.py $< $@

# Classification: the conditional LDA paper's pair of newsgroups, and all twenty.

$(OUT)/20ng.%.corpus: $(CORPORA)/20ng.%.tsv.gz | $(OUT)
	$(PLDA) import --quiet -i $< -o $@

$(OUT)/religion.%.corpus: $(OUT)/20ng.%.corpus
	awk -F '\t' '/^#/ || $$2 == "alt.atheism" || $$2 == "talk.religion.misc"' $< > $@

define classifier
$(OUT)/%.$(1).model: $(OUT)/%.train.corpus
	$(PLDA) train --quiet -i $$< --type $(1) -o $$@

$(OUT)/%.$(1).scores: $(OUT)/%.$(1).model $(OUT)/%.test.corpus
	$(PLDA) evaluate --quiet -m $$< -i $$(word 2,$$^) --metric labels --format tsv -o $$@
endef
$(foreach type,$(CLASSIFIERS) lda,$(eval $(call classifier,$(type))))

$(OUT)/%.baselines: $(OUT)/%.lda.model $(OUT)/%.train.corpus $(OUT)/%.test.corpus
	$(PYTHON) study.py baselines --plda "$(PLDA)" $^ > $@

$(OUT)/classification.tsv: $(CLASSIFIED)
	$(PYTHON) study.py accuracies $^ > $@
