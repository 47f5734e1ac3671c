"""The manual: its reference is current, its links lead somewhere, and its examples run."""

import doctest
import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import click
import pytest
from markdown_it import MarkdownIt

from plda_cli.cli.main import plda as main_command
from tests.support import ROOT, SAMPLE

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
INSTALLING = re.compile(r"^(make|pip|pipx|git clone|cd) .*$", re.MULTILINE)


def tokens_of(page):
    return MarkdownIt("commonmark").enable("table").parse(page.read_text(encoding="utf-8"))


def anchors_of(page):
    """As GitHub names headings."""
    tokens = tokens_of(page)
    titles = [tokens[at + 1] for at, token in enumerate(tokens) if token.type == "heading_open"]
    texts = ["".join(part.content for part in title.children) for title in titles]
    return {re.sub(r"[^\w\- ]", "", text.lower()).replace(" ", "-") for text in texts}


def broken_links(page):
    parts = [part for token in tokens_of(page) for part in token.children or []]
    targets = [part.attrs.get("href") or part.attrs.get("src") for part in parts]
    broken = []
    for target in filter(None, targets):
        if re.match(r"\w+:", target):
            continue
        name, _, anchor = target.partition("#")
        path = page.parent / name if name else page
        if not path.exists() or (anchor and anchor not in anchors_of(path)):
            broken.append(target)
    return broken


def script_of(page):
    script = "".join(token.content for token in tokens_of(page) if token.info == "sh")
    return INSTALLING.sub("", script) if page == ROOT / "README.md" else script


def commands_under(command, path="plda"):
    yield path, command
    if isinstance(command, click.Group):
        context = click.Context(command)
        for name in command.list_commands(context):
            yield from commands_under(command.get_command(context, name), f"{path} {name}")


@pytest.fixture
def shell(tmp_path):
    """Runs a script strictly, in a folder with the sample data and with this checkout's `plda` on PATH."""
    launcher = tmp_path / "bin" / "plda"
    launcher.parent.mkdir()
    launcher.write_text(f'#!/bin/sh\nexec {shlex.quote(sys.executable)} -m plda_cli "$@"\n')
    launcher.chmod(0o755)
    shutil.copytree(SAMPLE, tmp_path / "work" / SAMPLE.name)
    path = os.pathsep.join([str(launcher.parent), str(Path(sys.executable).parent), os.environ["PATH"]])
    # A `make` in an example is not part of the one that may have started the tests.
    outside = {name: value for name, value in os.environ.items() if not name.startswith("MAKE")}

    def run(script, stdout=subprocess.PIPE):
        # Reading to the end spares `sort | head` and the like the SIGPIPE that pipefail would report.
        patient_head = 'head() { command head "$@"; cat > /dev/null; }\n'
        return subprocess.run(
            ["bash", "-euo", "pipefail", "-c", patient_head + "set -x\n" + script],
            cwd=tmp_path / "work",
            env=outside | {"PATH": path, "PYTHONPATH": str(ROOT)},
            stdin=subprocess.DEVNULL,
            stdout=stdout,
            stderr=subprocess.PIPE,
            encoding="utf-8",
            errors="replace",
            timeout=600,
        )

    return run


@pytest.fixture(params=["pipe", "terminal"])
def stdout(request):
    """A terminal gets other views than a pipe does."""
    if request.param == "pipe":
        yield subprocess.PIPE
        return
    screen, terminal = os.openpty()
    with subprocess.Popen(
        ["cat"], stdin=screen, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    ) as reader:
        yield terminal
        reader.terminate()
    os.close(screen)
    os.close(terminal)


@pytest.mark.parametrize("page", list(filter(script_of, PAGES)), ids=lambda page: page.stem)
def test_examples_run(page, shell, stdout):
    done = shell(script_of(page), stdout)
    assert done.returncode == 0, done.stderr[-3000:]
    assert "Traceback" not in done.stderr, done.stderr


@pytest.mark.parametrize(
    "page", [page for page in PAGES if ">>> " in page.read_text(encoding="utf-8")], ids=lambda page: page.stem
)
def test_python_examples_print_what_they_show(page, tmp_path, monkeypatch):
    shutil.copytree(SAMPLE, tmp_path / SAMPLE.name)
    monkeypatch.chdir(tmp_path)
    text = "\n".join(token.content for token in tokens_of(page) if token.info == "pycon")
    examples = doctest.DocTestParser().get_doctest(text, {}, page.name, str(page), 0)
    results = doctest.DocTestRunner(optionflags=doctest.NORMALIZE_WHITESPACE).run(examples)
    assert results.attempted and not results.failed


def test_an_example_that_fails_inside_a_pipeline_is_noticed(shell):
    assert shell("plda topics -m missing.model | head -n 1\ntrue").returncode == 1


def test_standard_error_may_be_closed(shell):
    done = shell("plda train -i sample_data/train.tsv 2>&- | plda infer -m - -i sample_data/test.tsv 2>&-")
    assert done.returncode == 0 and len(done.stdout.splitlines()) == 41


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_links_resolve(page):
    assert broken_links(page) == []


def test_a_broken_link_is_noticed(tmp_path):
    page = tmp_path / "page.md"
    page.write_text("# A `b`: c\n\n[1](#a-b-c) [2](page.md#d) [3](gone.md) [4](https://example.org)\n")
    assert broken_links(page) == ["page.md#d", "gone.md"]


def test_the_reference_is_current():
    check = [sys.executable, "-m", "cogapp", "--check", "--diff", "docs/commands.md"]
    done = subprocess.run(check, cwd=ROOT, capture_output=True, encoding="utf-8")
    assert done.returncode == 0, f"run `make reference`\n{done.stdout}{done.stderr}"


def test_every_command_and_option_has_help():
    commands = dict(commands_under(main_command))
    assert "plda run cc.mallet.topics.LabeledLDA" in commands
    silent = [path for path, command in commands.items() if not command.help]
    for path, command in commands.items():
        options = [each for each in command.params if isinstance(each, click.Option) and not each.hidden]
        silent += [f"{path} {option.opts[-1]}" for option in options if not option.help]
    assert silent == []


def test_every_option_that_the_manual_names_exists():
    benchmarks = "".join(path.read_text(encoding="utf-8") for path in (ROOT / "benchmarks").rglob("*.py"))
    known = {"--help", "--bind-to", *re.findall(r'"(--[a-z0-9-]+)"', benchmarks)}
    for _, command in commands_under(main_command):
        known |= {name for each in command.params for name in each.opts + each.secondary_opts}
        known |= {f"--{name}" for name in [*getattr(command, "unsupported", ()), "prefix-code"]}
    unknown = []
    for page in PAGES:
        spans = [part for token in tokens_of(page) for part in token.children or []]
        named = [re.match(r"--[a-z][a-z0-9-]*", span.content) for span in spans if span.type == "code_inline"]
        unknown += [f"{page.name}: {name[0]}" for name in named if name and name[0] not in known]
    assert unknown == []


@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        ("plda tr", ["train", "train-topics"]),
        ("plda train --topics-p", ["--topics-per-label"]),
        ("plda train --type l", ["lda", "labeled-lda"]),
        ("plda train-topics --num-top-w", ["--num-top-words"]),
        ("plda run cc", ["cc.mallet.topics.LabeledLDA"]),
        ("plda topics -m sa", ["compopt -o default"]),
        ("plda train --stem english -i sa", ["compopt -o default"]),
        ("plda import-file --input sa", ["compopt -o default"]),
    ],
)
def test_bash_completes(typed, offered, shell):
    """`compopt -o default` hands the word to bash's own completion of file names."""
    done = shell(
        'eval "$(_PLDA_COMPLETE=bash_source plda)"\n'
        'compopt() { echo compopt "$@"; }\n'
        f"COMP_WORDS=({typed}) COMP_CWORD={len(typed.split()) - 1} COMPREPLY=()\n"
        "_plda_completion plda\n"
        'for word in "${COMPREPLY[@]}"; do echo "$word"; done'
    )
    assert done.stdout.splitlines() == offered, done.stderr
