# Links, addresses, broken words and encoded files, and the pass that tries every rule.

include "editing.pxi"
include "markup.pxi"
include "notices.pxi"

cdef enum:
    ENCODED_LINE = 60  # the least that uuencode and base64 put on a full line

cdef u8 TRIGGERS[256]
for trigger in bytearray(b"\0<&\\_{}$@/.\n\r[(*\x1b\xc2"):
    TRIGGERS[trigger] = True


cdef Py_ssize_t remove_link(Edit *edit, Py_ssize_t start, Py_ssize_t at) noexcept nogil:
    """It runs on from `at`, over accented letters but not over scripts that need no space after it."""
    cdef const u8 *text = edit.text
    cdef int depth = 0
    while 32 < text[at] < 0xE0 and text[at] != 0xC2 and not is_among(text[at], '<>"{}[]\\'):
        depth += (text[at] == c"(") - (text[at] == c")")
        if depth < 0:
            break
        at += 1
    while is_among(text[at - 1], ".,!?") and at > start + 1:
        at -= 1
    return replace(edit, start, at, LINK, BREAK)


cdef Py_ssize_t at_slash(Edit *edit, Py_ssize_t at) noexcept nogil:
    """`https://...`, `example.org/page`, or a DOI."""
    cdef const u8 *text = edit.text
    cdef Py_ssize_t start = at, dot = 0, size
    if text[at - 1] == c":" and text[at + 1] == c"/":
        for size in range(6, 2, -1):  # the scheme may be stuck to the word before it
            start = at - size
            if start >= edit.done and look_up(edit.tables, c":", text + start, size - 1, True):
                return remove_link(edit, start, at)
        return 0
    while start > edit.done and (is_alnum(text[start - 1]) or is_among(text[start - 1], ".-")):
        start -= 1
        if text[start] == c"." and not dot:
            dot = start
    if dot <= start:
        return 0
    if dot == start + 2 and begins(text + start, "10.") and at - dot > 4 and is_doi(text, start, at):
        size = 5 if start - 5 >= edit.done and begins(text + start - 5, "doi: ") else 4
        if start - size >= edit.done and begins(text + start - size, "doi:"):
            start -= size
    elif not look_up(edit.tables, c"/", text + dot + 1, at - dot - 1, False):
        return 0
    return remove_link(edit, start, at)


cdef bint is_doi(const u8 *text, Py_ssize_t start, Py_ssize_t slash) noexcept nogil:
    """Unlike a price such as `10.2500/share`, it does not end with the word after the slash."""
    cdef u32 registrant = 0
    cdef Py_ssize_t at = after_letters(text, slash + 1)
    at += is_among(text[at], ".-")
    return read_number(text, start + 3, 10, 5, &registrant) == slash and is_alnum(text[at])


cdef Py_ssize_t at_address(Edit *edit, Py_ssize_t at) noexcept nogil:
    cdef const u8 *text = edit.text
    cdef Py_ssize_t start = at, end = at + 1, dot = 0
    if at - 3 >= edit.done and begins(text + at - 3, "rt @") and not is_alnum(text[at - 4]):
        return replace(edit, at - 3, at + 1, PLACEHOLDER, BREAK)
    while start > edit.done and (is_alnum(text[start - 1]) or is_among(text[start - 1], "._%+-")):
        start -= 1
    while is_alnum(text[end]) or (is_among(text[end], ".-") and is_alnum(text[end + 1])):
        if text[end] == c".":
            dot = end
        end += 1
    if start == at or not dot or end - dot < 3 or after_letters(text, dot + 1) != end:
        return 0
    if start - 7 >= edit.done and begins(text + start - 7, "mailto:"):
        start -= 7
    return replace(edit, start, end, ADDRESS, BREAK)


cdef inline bint may_be_lower(u8 code) noexcept nogil:
    """A small letter, or a byte of a Latin, Greek or Cyrillic one."""
    return is_lower(code) or 0x80 <= code < 0xC0 or 0xC3 <= code < 0xD5


cdef Py_ssize_t at_line_end(Edit *edit, Py_ssize_t at) noexcept nogil:
    """Joins `agri-` and `cultural`, but not `well-` and `known`, or `state-of-` and `the-art`."""
    cdef const u8 *text = edit.text
    cdef Py_ssize_t right = after_spaces(text, at + 1 + (text[at] == c"\r" and text[at + 1] == c"\n"))
    cdef Py_ssize_t hyphen = at, left, end
    cdef bint is_soft = False
    while hyphen > edit.done and text[hyphen - 1] == c" ":
        hyphen -= 1
    if text[hyphen - 1] == c"-":
        hyphen -= 1
    elif (text[hyphen - 1] == 0xAD or text[hyphen - 1] == 0xAC) and text[hyphen - 2] == 0xC2:
        hyphen, is_soft = hyphen - 2, True
    elif hyphen >= 3 and begins(text + hyphen - 3, b"\xe2\x80\x90"):
        hyphen -= 3
    else:
        return 0
    left, end = hyphen, right
    while left > 0 and (is_alpha(text[left - 1]) or may_be_lower(text[left - 1])):
        left -= 1
    while is_alpha(text[end]) or may_be_lower(text[end]):
        end += 1
    if hyphen < edit.done or hyphen - left < 2 or end - right < 2 or 0x80 <= text[left] < 0xC0:
        return 0
    if not (may_be_lower(text[right]) or (is_upper(text[hyphen - 1]) and is_upper(text[right + 1]))):
        return 0
    if not is_soft and (
        look_up(edit.tables, c"(", text + left, hyphen - left, True)
        or look_up(edit.tables, c")", text + right, end - right, True)
    ):
        return 0
    return replace(edit, hyphen, right, BROKEN_WORD, NOTHING)


cdef Py_ssize_t at_dot(Edit *edit, Py_ssize_t at) noexcept nogil:
    cdef const u8 *text = edit.text
    if text[at - 1] == c"l" and at - 6 >= edit.done and begins(text + at - 6, " et al"):
        return replace(edit, at - 5, at + 1, UNCOUNTED, BREAK)
    if text[at + 1] == c" ":
        return at_phrase(edit, after_spaces(text, at + 1), True)
    if at - 3 >= edit.done and begins(text + at - 3, "www") and not is_alpha(text[at - 4]):
        return remove_link(edit, at - 3, at) if is_alnum(text[at + 1]) else 0
    return 0


cdef bint is_encoded(const u8 *run, Py_ssize_t size) noexcept nogil:
    cdef Py_ssize_t at, lower = 0, upper = 0, digits = 0, signs = 0
    for at in range(size):
        if run[at] > 127:
            return False
        lower += is_lower(run[at])
        upper += is_upper(run[at])
        digits += is_digit(run[at])
        signs += is_among(run[at], "+/=")
    if run[0] == c"M" and size - ENCODED_LINE <= 2 and not lower:
        return True  # uuencode's line: its length, 60 characters and perhaps a checksum
    return digits and min(lower, upper) > size // 8 and lower + upper + digits + signs == size


cdef Py_ssize_t next_encoded(Edit *edit, Py_ssize_t start, Py_ssize_t *end) noexcept nogil:
    """Where the next line of an attached file starts, or past the text. It looks at a tenth of the bytes."""
    cdef const u8 *text = edit.text
    cdef Py_ssize_t at
    while start + ENCODED_LINE <= edit.size:
        at = start + ENCODED_LINE
        while at > start and text[at - 1] > 32:
            at -= 1
        if at == start:
            at += ENCODED_LINE
            while text[at] > 32:
                at += 1
            if is_encoded(text + start, at - start):
                end[0] = at
                return start
        start = at
    return edit.size + 1


cdef Py_ssize_t remove_encoded(Edit *edit, Py_ssize_t start, Py_ssize_t end) noexcept nogil:
    """With the lines that follow, though some have spaces or are damaged."""
    cdef Py_ssize_t at = end, further = 0, following
    while True:
        following = next_encoded(edit, end, &further)
        while at < min(following, edit.size) and edit.text[at] < c"a":
            at += 1
        if following > edit.size or (at < following and following > end + 2):
            return replace(edit, start, end, ENCODED, BREAK)
        at = end = further


cdef Py_ssize_t apply_rule(Edit *edit, Py_ssize_t at) noexcept nogil:
    cdef u8 code = edit.text[at]
    if code == c".":
        return at_dot(edit, at)
    if code == c"<":
        return at_tag(edit, at)
    if code == c"&":
        return at_entity(edit, at)
    if code == c"\\":
        return at_backslash(edit, at)
    if code == c"_":
        return at_underscore(edit, at)
    if code == 0x1B:
        return at_colour_code(edit, at)
    if code == c"{" or code == c"}":
        return at_brace(edit, at)
    if code == c"$":
        return at_dollar(edit, at)
    if code == c"@":
        return at_address(edit, at)
    if code == c"/":
        return at_slash(edit, at)
    if code == c"\n" or code == c"\r":
        return at_line_end(edit, at) or at_phrase(edit, after_spaces(edit.text, at + 1), True)
    return at_phrase(edit, at, False) if code else 0


cdef void clean(Edit *edit) noexcept nogil:
    """Afterwards `done` is 0 if nothing had to change. Otherwise `out` has the `written` bytes."""
    cdef const u8 *text = edit.text
    cdef Py_ssize_t at, encoded_end = 0, encoded = next_encoded(edit, 0, &encoded_end)
    edit.done = edit.written = edit.no_tag_before = edit.hidden_braces = edit.depth = 0
    edit.again = edit.no_comment_ends = edit.no_script_ends = False
    edit.is_markup = edit.is_tex = edit.has_escapes = UNSURVEYED
    at = at_phrase(edit, 0, True)
    while at < edit.size:
        while not TRIGGERS[text[at]]:
            at += 1
        if at < encoded:
            at = apply_rule(edit, at) or at + 1
            continue
        if encoded >= edit.done:
            at = remove_encoded(edit, encoded, encoded_end)
        encoded = next_encoded(edit, max(encoded_end, edit.done), &encoded_end)
    if edit.done:
        keep_until(edit, edit.size)
        edit.out[edit.written] = 0
