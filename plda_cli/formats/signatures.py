"""Names the formats that are not read, each with the way to one that is."""

import os
import re

from plda_cli.formats.streams import STILL_COMPRESSED

ZIP, OLD_OFFICE, PARQUET = b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"PAR1\x15"
WORKBOOK_SUFFIXES = ("xls", "xlsx", "xlsm", "xlsb", "ods")

_AS_TEXT = "save it as plain text"
_AS_TABLE = "export it as CSV or Parquet"
_OWN_INPUT = "such a table of documents must be named as an input itself"
_BINARY = STILL_COMPRESSED | {
    ZIP: "is a zip archive; unpack it",
    OLD_OFFICE: f"is an Office file; {_AS_TEXT}",
    PARQUET: f"is a Parquet file; {_OWN_INPUT}",
    b"%PDF-": "is a PDF; extract its text first",
    b"{\\rtf": f"is an RTF file; {_AS_TEXT}",
    b"7z\xbc\xaf": "is a 7-Zip archive; unpack it",
    b"Rar!\x1a": "is a RAR archive; unpack it",
    b"\x89PNG": "is a PNG image; extract its text first",
    b"\xff\xd8\xff": "is a JPEG image; extract its text first",
    b"SQLite format 3\0": "is an SQLite database; export a table as CSV",
    b"ARROW1\0": f"is an Arrow or Feather file; {_AS_TABLE}",
    b"\xff\xff\xff\xff": f"is an Arrow stream; {_AS_TABLE}",
    b"Obj\x01": f"is an Avro file; {_AS_TABLE}",
    b"\x89HDF": f"is an HDF5 file; {_AS_TABLE}",
    b"\x93NUMPY": "is a NumPy array; export the texts as CSV",
    b"\x80\x04\x95": f"is a Python pickle; {_AS_TABLE}",
    b"\x80\x05\x95": f"is a Python pickle; {_AS_TABLE}",
    b"$FL2@": "is an SPSS file; export it as CSV",
    b"$FL3@": "is an SPSS file; export it as CSV",
    b"<stata_dta>": "is a Stata file; export it as CSV",
    b"\xac\xed\x00\x05": "is one of MALLET's binary files; import the original text instead",
}
# What one signature leaves open, the name tells.
BY_SUFFIX = {
    suffix: problem
    for suffixes, problem in [
        ("doc docx", f"is a Word file; {_AS_TEXT}"),
        ("ppt pptx", f"is a PowerPoint file; {_AS_TEXT}"),
        ("odt", f"is an OpenDocument text; {_AS_TEXT}"),
        ("zip", _BINARY[ZIP]),
        ("epub", f"is an EPUB book; {_AS_TEXT}"),
        ("numbers", "is a Numbers spreadsheet; export it as CSV"),
        (" ".join(WORKBOOK_SUFFIXES), f"is a workbook; {_OWN_INPUT}"),
        ("rds rda rdata", "is an R data file; export it with write.csv"),
    ]
    for suffix in suffixes.split()
}
_TEXT = {
    r"version https://git-lfs": "is a Git LFS pointer; fetch the file with `git lfs pull`",
    r"(?i)<!doctype html|<html": "is a web page; a folder of such pages is read as one document each",
    r"<\?xml|<(\w+)[^>\n]*>\s*\n\s*<\w": "is XML; convert it to CSV or JSON Lines",
    r"PMID- \d": "is in PubMed's MEDLINE format; open it in a reference manager and export RIS",
    r"FN (Clarivate|Thomson|ISI)": "is Web of Science's plain text; export it tab-delimited, or as RIS",
    r"%0 \w": "is in EndNote's tagged format; export it as RIS",
    r"(?i)(%.*\n\s*)*+@relation\s": "is in Weka's ARFF format; save it as CSV",
    r"From \S+ +\w{3} \w{3} ": "is an mbox file; save each message as a text file in a folder",
    r"[-+\d.,]+ \d+:[\d.]+ \d+:": "is in SVMlight's format, which `plda import-svmlight` reads",
    r"(\[[^]\t\n]*\] [^\t\n]*(\n|\Z))++\Z": "has its labels in square brackets, as for "
    r"JGibbLabeledLDA; pipe it through `perl -pe 's/^\[(.*?)\]/$.\t$1\t/'`",
}


def binary_problem(start: bytes, name: str) -> str | None:
    """What to say of a file that begins so, if it is known not to be text."""
    for signature, problem in _BINARY.items():
        if start.startswith(signature):
            return BY_SUFFIX.get(os.path.splitext(name)[1][1:].lower(), problem)
    return "is a tar archive; unpack it" if start[257:263] in (b"ustar\0", b"ustar ") else None


def text_problem(start: str) -> str | None:
    """What to say of a text that begins so, if it is known not to be a table."""
    return next((problem for pattern, problem in _TEXT.items() if re.match(pattern, start)), None)
