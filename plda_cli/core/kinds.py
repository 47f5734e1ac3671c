"""The kinds of model, and what each can do. Code asks for an ability, never for a kind's name."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Abilities:
    title: str
    uses_labels: bool = True
    needs_labels: bool = True  # in training
    has_latent: bool = True  # topics that every document may use
    one_topic_each: bool = False  # for every label
    grows: bool = False  # finds its numbers of topics as it trains
    classifies: bool = False  # a document has exactly one label, and the model is that decision's classifier
    suggests: bool = True  # can have a suggester

    @property
    def class_name(self) -> str:
        return self.title.replace(" ", "")


KINDS = {
    "plda": Abilities("PLDA"),
    "pldp": Abilities("PLDP", needs_labels=False, grows=True),
    "conditional": Abilities("Conditional LDA", classifies=True, suggests=False),
    "lda": Abilities("LDA", uses_labels=False, needs_labels=False, suggests=False),
    "labeled-lda": Abilities("Labeled LDA", has_latent=False, one_topic_each=True),
}
