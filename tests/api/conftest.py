import pandas as pd
import pytest

from plda_cli import PLDA
from tests.support import SAMPLE


def _read(name):
    table = pd.read_csv(SAMPLE / name, sep="\t", keep_default_na=False)
    return table.assign(lists=table.labels.str.split(), first=table.labels.str.split().str[0])


@pytest.fixture(scope="session")
def training():
    return _read("train.tsv")


@pytest.fixture(scope="session")
def held_out():
    return _read("test.tsv")


@pytest.fixture(scope="session")
def fitted(training):
    return PLDA().fit(training.text, training.lists)
