# HTML, LaTeX and escapes. Each rule is given the place of its first character, and returns the place from
# which to go on, or 0 if it does not apply.

cdef enum:  # as in text/cleaning.py
    BLOCK_TAG = 1
    SPACING_TAG = 2
    INLINE_TAG = 3
    SCRIPT_TAG = 4
    PLAIN_COMMAND = 1  # a command's value is one of these, an accent's combining mark, or a letter
    STYLE_COMMAND = 2
    SWITCH_COMMAND = 3
    REFERENCE_COMMAND = 4
    FIRST_ACCENT = 0x300
    LONGEST_ARGUMENT = 300  # bytes; a longer one is text, or was never closed


cdef bint is_markup(Edit *edit) noexcept nogil:
    if edit.is_markup == UNSURVEYED:
        edit.is_markup = strstr(<const char *>edit.text, "</") != NULL
    return edit.is_markup


cdef Py_ssize_t at_declaration(Edit *edit, Py_ssize_t start) noexcept nogil:
    cdef const u8 *text = edit.text
    cdef const char *found
    cdef Py_ssize_t at = start + 2
    if begins(text + start, "<!--"):
        found = NULL if edit.no_comment_ends else strstr(<const char *>text + at, "-->")
        edit.no_comment_ends = found == NULL
        return replace(edit, start, <const u8 *>found - text + 3, TAG, BREAK) if found else 0
    if begins(text + start, "<![cdata["):
        return replace(edit, start, start + 9, TAG, BREAK)
    if not (begins(text + at, "doctype") or begins(text + at, "xml") or text[at] == c"["):
        return 0
    while text[at] and text[at] != c"<" and text[at] != c">":
        at += 1
    return replace(edit, start, at + 1, TAG, BREAK) if text[at] == c">" else 0


cdef Py_ssize_t at_tag(Edit *edit, Py_ssize_t start) noexcept nogil:
    """`a<b and c>d`, `vector<int>` and `<Acme Inc>` are text: a tag has to show that it is one."""
    cdef const u8 *text = edit.text
    cdef bint closes = text[start + 1] == c"/", quoted = False, assigns, is_tag
    cdef Py_ssize_t name = start + 1 + closes, name_end = name, rest, at
    cdef const char *quote
    cdef u32 kind
    if edit.tags_are_text or start < edit.no_tag_before:
        return 0
    if not is_alpha(text[name]):
        return at_declaration(edit, start) if is_among(text[start + 1], "!?") else 0
    while is_alnum(text[name_end]) or is_among(text[name_end], ":-_"):
        name_end += 1
    rest = name_end
    while is_white(text[rest]):
        rest += 1
    at = rest + (text[rest] == c"/")
    if text[at] != c">" and (closes or rest == name_end):
        return 0
    while is_alnum(text[at]) or text[at] == c"-":
        at += 1
    assigns = text[at] == c"="
    while text[at] != c">":
        if text[at] == 0 or text[at] == c"<":
            edit.no_tag_before = at
            return 0
        if text[at] == c"=" and (text[at + 1] == c'"' or text[at + 1] == c"'"):
            quote = strchr(<const char *>text + at + 2, text[at + 1])
            if quote:
                at, quoted = <const u8 *>quote - text, True
        at += 1
    kind = look_up(edit.tables, c"<", text + name, name_end - name, True)
    if at == rest:
        is_tag = closes or kind or is_markup(edit)
    else:
        is_tag = quoted or text[at - 1] == c"/" or (kind and (assigns or is_markup(edit)))
    if not is_tag:
        return 0
    edit.had_tags = True
    if kind == SCRIPT_TAG and not closes and text[at - 1] != c"/" and not edit.no_script_ends:
        rest = after_script(text, at, name, name_end - name)
        if rest:
            return replace(edit, start, rest, SCRIPT, BREAK)
        edit.no_script_ends = True
    if kind == INLINE_TAG:
        return replace(edit, start, at + 1, TAG, NOTHING)
    return replace(edit, start, at + 1, TAG, SPACE if kind == SPACING_TAG else <int>BREAK)


cdef Py_ssize_t after_script(const u8 *text, Py_ssize_t at, Py_ssize_t name, Py_ssize_t size) noexcept nogil:
    cdef const char *found = <const char *>text + at
    while True:
        found = strstr(found, "</")
        if not found:
            return 0
        found += 2
        if strncasecmp(found, <const char *>text + name, size) == 0:
            at = after_spaces(text, <const u8 *>found - text + size)
            if text[at] == c">":
                return at + 1


cdef Py_ssize_t at_entity(Edit *edit, Py_ssize_t start) noexcept nogil:
    cdef const u8 *text = edit.text
    cdef Py_ssize_t end = start + 1, digits
    cdef u32 code = 0
    if text[end] == c"#":
        digits = end + 1 + (text[end + 1] | 32 == c"x")
        end = read_number(text, digits, 10 if digits == start + 2 else 16, 7, &code)
        if end == digits or text[end] != c";":
            return 0
        code = printable(code)
    else:
        while is_alnum(text[end]):
            end += 1
        code = look_up(edit.tables, c"&", text + start + 1, end - start - 1, False)
        if not code or not (text[end] == c";" or code == 0xA0):
            return 0
    end += text[end] == c";"
    if code == 0xA9 or (code == c"&" or code == c"<") and (is_alpha(text[end]) or is_among(text[end], "#/!")):
        edit.again = True
    return replace(edit, start, end, ENTITY, code)


cdef Py_ssize_t at_underscore(Edit *edit, Py_ssize_t start) noexcept nogil:
    """Workbooks write a carriage return as `_x000D_`."""
    cdef u32 code = 0
    if edit.text[start + 1] != c"x" or read_number(edit.text, start + 2, 16, 4, &code) != start + 6:
        return 0
    return replace(edit, start, start + 7, ESCAPE, printable(code)) if edit.text[start + 6] == c"_" else 0


cdef Py_ssize_t at_colour_code(Edit *edit, Py_ssize_t start) noexcept nogil:
    """A terminal's, as in a pasted log."""
    cdef Py_ssize_t end = start + 2
    if edit.text[start + 1] != c"[":
        return 0
    while is_digit(edit.text[end]) or edit.text[end] == c";":
        end += 1
    return replace(edit, start, end + 1, ESCAPE, NOTHING) if is_among(edit.text[end], "mK") else 0


cdef void survey_backslashes(Edit *edit) noexcept nogil:
    """Whether the text is LaTeX, and whether it spells its line breaks as a backslash and n."""
    cdef const u8 *text = edit.text
    cdef Py_ssize_t at
    cdef bint in_formula = False, formula_has_command = False
    edit.is_tex = edit.has_escapes = False
    for at in range(edit.size):
        if text[at] == c"$":
            edit.is_tex |= formula_has_command
            in_formula = not in_formula
        elif text[at] == c"\\" and is_alpha(text[at + 1]):
            if text[at + 1] == c"n" and not is_lower(text[at + 2]):
                edit.has_escapes = True
            else:
                formula_has_command |= in_formula
                edit.is_tex |= text[after_letters(text, at + 1)] == c"{" or text[at - 1] == c"{"


cdef Py_ssize_t at_accent(Edit *edit, Py_ssize_t start, Py_ssize_t at, u32 accent) noexcept nogil:
    """`at` is just after the command."""
    cdef const u8 *text = edit.text
    cdef bint braced = text[at] == c"{"
    cdef Py_ssize_t letter = at + (braced or (text[at] == c" " and is_alpha(text[at - 1])))
    letter += text[letter] == c"\\" and text[letter + 1] == c"i" and not is_alpha(text[letter + 2])
    if not is_alpha(text[letter]) or (braced and text[letter + 1] != c"}"):
        return 0
    if not braced and text[start - 1] != c"{":
        # Other text has backslashes before quotation marks and apostrophes.
        if not (is_alpha(text[start - 1]) or edit.is_tex) or not is_among(text[letter] | 32, "aeiouycnz"):
            return 0
    return replace(edit, start, letter + 1 + braced, COMMAND, text[letter], accent)


cdef Py_ssize_t after_group(const u8 *text, Py_ssize_t start, u8 opener) noexcept nogil:
    """The end of the `{...}` or `[...]` that starts here, or the start if none does."""
    cdef Py_ssize_t at = start, depth = 0
    while text[at] and at < start + LONGEST_ARGUMENT and text[start] == opener:
        depth += (text[at] == opener) - (text[at] == opener + 2)
        at += 1
        if depth == 0:
            return at
    return start


cdef Py_ssize_t at_backslash(Edit *edit, Py_ssize_t start) noexcept nogil:
    cdef const u8 *text = edit.text
    cdef u8 first = text[start + 1], before = text[start - 1]
    cdef Py_ssize_t end = max(after_letters(text, start + 1), start + 2), after
    cdef u32 code = 0, kind
    if first == 0:
        return 0
    if edit.is_tex == UNSURVEYED:
        survey_backslashes(edit)
    kind = look_up(edit.tables, c"\\", text + start + 1, end - start - 1, False)
    if kind >= FIRST_ACCENT:
        after = at_accent(edit, start, end, kind)
        if after:
            return after
        kind = 0
    if not is_alpha(first):
        if is_among(first, "'&_"):
            return replace(edit, start, end, ESCAPE, first)
        if first == c"-" and edit.is_tex:
            return replace(edit, start, end, COMMAND, NOTHING)
        if first == c"\\":  # a line break, unless a command was escaped once too often
            return end if edit.is_tex and text[after_letters(text, end)] != c"{" else 0
        return end if is_among(first, "{}$") else 0
    if first == c"u" and read_number(text, start + 2, 16, 4, &code) == start + 6:
        return replace(edit, start, start + 6, ESCAPE, printable(code))
    if not kind and text[end] != c"{" and is_among(first, "nrt"):
        if edit.has_escapes and (first == c"n" or not is_lower(text[start + 2])):
            return replace(edit, start, start + 2, ESCAPE, c"\n" if first == c"n" else c" ")
    if text[end] == c"{" or edit.is_tex:
        return at_command(edit, start, end, kind)
    if is_alnum(before) or is_among(before, ":.\\"):  # a Windows path
        return 0
    return at_command(edit, start, end, kind) if kind or (is_lower(first) and is_among(before, " (")) else 0


cdef Py_ssize_t at_command(Edit *edit, Py_ssize_t start, Py_ssize_t end, u32 kind) noexcept nogil:
    cdef const u8 *text = edit.text
    if kind == STYLE_COMMAND and text[end] == c"{":
        open_brace(edit, True)
        return replace(edit, start, end + 1, COMMAND, NOTHING)
    if kind == SWITCH_COMMAND and text[start - 1] == c"{":
        return replace(edit, start, after_spaces(text, end), COMMAND, NOTHING)
    if kind == REFERENCE_COMMAND:
        end = after_group(text, after_group(text, end + (text[end] == c"*"), c"["), c"[")
        return replace(edit, start, after_group(text, end, c"{"), COMMAND, BREAK)
    if kind > REFERENCE_COMMAND:
        return replace(edit, start, end + 2 * begins(text + end, "{}") + (text[end] == c" "), COMMAND, kind)
    return replace(edit, start, end, COMMAND, BREAK)


cdef inline void open_brace(Edit *edit, bint hidden) noexcept nogil:
    edit.hidden_braces = edit.hidden_braces << 1 | hidden
    edit.depth += 1


cdef Py_ssize_t at_brace(Edit *edit, Py_ssize_t start) noexcept nogil:
    """Braces that only group a style or an accent, or keep BibTeX's capital, do not end a word."""
    cdef const u8 *text = edit.text + start
    cdef bint hidden
    if text[0] == c"{":
        hidden = text[1] == c"\\" or (is_upper(text[1]) and text[2] == c"}" and is_lower(text[3]))
        open_brace(edit, hidden)
    else:
        hidden = edit.depth and edit.hidden_braces & 1
        edit.hidden_braces >>= 1
        edit.depth -= edit.depth > 0
    return replace(edit, start, start + 1, UNCOUNTED, NOTHING) if hidden else 0


cdef Py_ssize_t at_dollar(Edit *edit, Py_ssize_t start) noexcept nogil:
    """`$k$-means` is `k-means`."""
    cdef const u8 *text = edit.text + start
    if is_alpha(text[1]) and text[2] == c"$" and (text[3] == c"-" or (text - 1)[0] == c"-"):
        return replace(edit, start, start + 3, UNCOUNTED, text[1])
    return 0
