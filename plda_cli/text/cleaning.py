"""The names and phrases by which csrc/text/cleaning.pxi knows debris. A change needs new rules for words."""

# What the kernel counts, in its order: the summary's words for one and for several.
DEBRIS = (
    ("link", "links"),
    ("e-mail address", "e-mail addresses"),
    ("HTML tag", "HTML tags"),
    ("script or style sheet", "scripts and style sheets"),
    ("HTML entity", "HTML entities"),
    ("LaTeX command", "LaTeX commands"),
    ("escape", "escapes"),
    ("placeholder", "placeholders"),
    ("copyright notice", "copyright notices"),
    ("Project Gutenberg notice", "Project Gutenberg notices"),
    ("encoded attachment", "encoded attachments"),
    ("word broken at a line's end", "words broken at a line's end"),
)

# Each group is a prefix, which says what the names are, their value, and the names.
_NAMES = (
    # Tags that end a phrase, that end a word, that may stand inside a word, and whose content is no text.
    (
        "<",
        1,
        """address article aside blockquote body br button caption center dd details div dl dt figcaption
        figure footer form h1 h2 h3 h4 h5 h6 head header hr html iframe img input li link main meta nav ol
        option p pre section source svg table tbody td tfoot th thead title tr ul video""",
    ),
    ("<", 2, "a abbr cite code del font ins kbd mark q s samp small span strike tt var"),
    ("<", 3, "b big bold em i inf italic scp strong sub sup u wbr"),
    ("<", 4, "script style"),
    # Commands that are known even outside LaTeX, that style their argument or their group, and whose
    # argument is no text.
    (
        "\\",
        1,
        """alpha beta delta epsilon gamma lambda mu nabla ne neg neq newline noindent not nu rho right
        rightarrow rm sigma tau text theta tilde times to top""",
    ),
    (
        "\\",
        2,
        "emph mbox textbf textit textmd textnormal textrm textsc textsf textsl texttt textup uline underline",
    ),
    ("\\", 3, "bf bfseries em it itshape sc sf sl tt"),
    (
        "\\",
        4,
        """autoref begin bibliography bibliographystyle cite citealp citeauthor citep citet citeyear color
        Cref cref documentclass end eqref hspace href includegraphics input label mathbb mathcal mathfrak
        mathscr pageref ref textcolor url usepackage vspace""",
    ),
    (":", 1, "ftp ftps http https sftp file"),  # schemes
    ("/", 1, "ai au be biz ca cc co com de dev edu eu fr gl gov info io ly me net org ru tv uk"),  # domains
    (".", 1, "com edu gov io js net org"),  # endings that are part of a name, as in node.js
    # Before a hyphen: prefixes, which are no words, and words that begin no name, as in text-to-3D.
    ("-", 1, "anti bi co de intra multi non pre re semi un wi"),
    (
        "-",
        2,
        "and at by for in of on or over than the to under vs jan feb mar apr may jun jul aug sep oct nov dec",
    ),
    ("(", 1, "all cross half ill non of self the well"),  # a hyphen after these, at a line's end, is meant
    (")", 1, "and based et like of oder or the und"),  # as does one before these
    ("+", 1, "by de der el la the"),  # small words that may follow a notice's year
    # Words that carry a copyright notice on into the next sentence. Only the second kind does so where the
    # notice stands before the text.
    (
        "*",
        1,
        """bmj commons copyright elsevier gmbh kgaa licence license licensed licensee permission permissions
        permits permitted published publishing reproduction springer unrestricted wiley""",
    ),
    ("*", 2, "reserved"),
)
_ACCENTS = {"`": 0x300, "'": 0x301, "^": 0x302, "~": 0x303, "=": 0x304, "u": 0x306, ".": 0x307, '"': 0x308}
_ACCENTS |= {"r": 0x30A, "H": 0x30B, "v": 0x30C, "d": 0x323, "c": 0x327, "k": 0x328}
_LETTERS = {"aa": "å", "ae": "æ", "l": "ł", "o": "ø", "oe": "œ"}
_LETTERS |= {name.upper(): letter.upper() for name, letter in _LETTERS.items()} | {"i": "ı", "ss": "ß"}

# What goes: the phrase; the phrase if it is a whole sentence; all up to the closing bracket; the notice that
# it begins; all up to its line's end; all from it on.
_WHOLE, _SENTENCE, _BRACKETED, _NOTICE, _BOOK_START, _BOOK_END = range(1, 7)
_ANYWHERE = {
    _WHOLE: "[deleted]|[removed]|[redacted]|[name]|[religion]|[url]|[link]|[image]|[illustration]|[sic]"
    "|[citation needed]|[inaudible]|[crosstalk]",
    _BRACKETED: "[no abstract|[abstract not|[figure not available|[figure presented|[figure: see"
    "|[formula presented|[formula: see|[formula omitted|[image omitted|[image: see|[table: see"
    "|[display omitted|[graphic not|[inlineequation|[abstract from|[publication abstract|[copyright "
    "|(abstract truncated|(psycinfo database|(formula presented|(figure presented",
    _NOTICE: "© 19|© 20|©19|©20",
    _BOOK_START: "*** start of the project gutenberg|*** start of this project gutenberg"
    "|***start of the project gutenberg|***start of this project gutenberg",
    _BOOK_END: "*** end of the project gutenberg|*** end of this project gutenberg"
    "|***end of the project gutenberg|***end of this project gutenberg",
}
_OPENING_A_SENTENCE = {
    _WHOLE: "#name?|#value!|#ref!|#n/a|#div/0!",
    _SENTENCE: "no abstract|no abstract available|no abstract is available|no abstract provided"
    "|abstract not available|abstract unavailable|not available for this article|all rights reserved",
    _NOTICE: "copyright ©|copyright (c)|copyright: ©|copyright 19|copyright 20|(c) 19|(c) 20|© the |© author"
    "|© springer|© elsevier|© copyright|crown copyright|published by elsevier"
    "|this article is protected by copyright",
    _BOOK_END: "end of the project gutenberg|end of project gutenberg|end of this project gutenberg",
}


def names() -> dict[str, int]:
    from html.entities import html5

    table = {prefix + name: value for prefix, value, group in _NAMES for name in group.split()}
    table |= {f"&{name[:-1]}": ord(text[0]) for name, text in html5.items() if name[-1] == ";"}
    table |= {f"\\{name}": ord(letter) for name, letter in _LETTERS.items()}
    return table | {f"\\{name}": mark for name, mark in _ACCENTS.items()}


def phrases() -> list[tuple[bytes, int, bool]]:
    """Each with what goes, and whether it may stand anywhere."""
    return [
        (phrase.encode(), action, groups is _ANYWHERE)
        for groups in (_ANYWHERE, _OPENING_A_SENTENCE)
        for action, group in groups.items()
        for phrase in group.split("|")
    ]
