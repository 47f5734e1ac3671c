# Placeholders, copyright notices and Project Gutenberg's matter, which text/cleaning.py's phrases begin.

cdef enum Action:  # as in text/cleaning.py
    WHOLE = 1
    SENTENCE
    BRACKETED
    NOTICE
    BOOK_START
    BOOK_END

cdef enum:
    # In bytes. Publishers' sentences are shorter than these; what is longer is taken for the author's text.
    LONGEST_BRACKET = 100
    LONGEST_SENTENCE = 300
    ABBREVIATION = 25  # what follows `B.V. ` or `Co. ` in a publisher's name


cdef Py_ssize_t after_sentence(Edit *edit, Py_ssize_t start, u32 *legal) noexcept nogil:
    """Its end, or 0 if it is too long. `legal` gets the highest value of its words."""
    cdef const u8 *text = edit.text
    cdef Py_ssize_t at = start, end
    legal[0] = 0
    while at < start + LONGEST_SENTENCE:
        if text[at] == 0 or text[at] == c"\n" or text[at] == c"<":
            return at
        if text[at] == c"." and is_white(text[at + 1]):
            return at + 1
        if begins(text + at, "ltd") and is_upper(text[after_spaces(text, at + 3)]):
            return at + 3  # some indexes put the notice first, with no full stop
        end = after_letters(text, at)
        legal[0] = max(legal[0], look_up(edit.tables, c"*", text + at, end - at, True))
        at = max(end, at + 1)
    return 0


cdef Py_ssize_t remove_notice(Edit *edit, Py_ssize_t start, Py_ssize_t at) noexcept nogil:
    """Its sentence, and the next ones for as long as they are legal matter too."""
    cdef const u8 *text = edit.text
    cdef bint leads = start == 0 or text[start - 1] == c"\n"
    cdef u32 legal = 0
    cdef Py_ssize_t end, further
    if is_digit(text[at - 1]):  # half of a year, which a name has to follow
        if read_number(text, at, 10, 3, &legal) != at + 2:
            return 0
        if text[at + 2] == c" " and is_lower(text[at + 3]) and not look_up(
            edit.tables, c"+", text + at + 3, after_letters(text, at + 3) - at - 3, False
        ):
            return 0
    end = after_sentence(edit, at, &legal)
    if not end:
        return 0
    while True:
        further = after_sentence(edit, end, &legal)
        if further <= end or (legal <= <u32>leads and (leads or further - end >= ABBREVIATION)):
            return replace(edit, start, end, COPYRIGHT, BREAK)
        end = further


cdef Py_ssize_t after_book_start(const u8 *text, Py_ssize_t at) noexcept nogil:
    """The line ends with three more stars, though a long title may wrap before them."""
    cdef Py_ssize_t end = at
    while text[end] and end < at + LONGEST_SENTENCE:
        if begins(text + end, "***"):
            return end + 3
        end += 1
    return at


cdef Py_ssize_t remove_back_matter(Edit *edit, Py_ssize_t start, Py_ssize_t at) noexcept nogil:
    """Up to the start of another book in the same text, if there is one."""
    cdef const char *found = strstr(<const char *>edit.text + at, "START OF TH")
    at = after_book_start(edit.text, <const u8 *>found - edit.text) if found else edit.size
    return replace(edit, start, at, GUTENBERG, BREAK)


cdef Py_ssize_t at_phrase(Edit *edit, Py_ssize_t start, bint opens_sentence) noexcept nogil:
    cdef const u8 *text = edit.text
    cdef const Phrase *phrase
    cdef u32 head = head_of(text + start)
    cdef Py_ssize_t number, at
    if not edit.tables.is_head[head % <u32>HEAD_SLOTS]:
        return 0
    for number in range(edit.tables.phrase_count):
        phrase = edit.tables.phrases + number
        if phrase.head != head or not (opens_sentence or phrase.anywhere):
            continue
        if not begins(text + start, phrase.text):
            continue
        at = start + phrase.size
        if phrase.action == WHOLE and text[at] != c"(" or phrase.action == SENTENCE and (
            text[at] == 0 or is_among(text[at], ".\r\n")
        ):
            return replace(edit, start, at, PLACEHOLDER, BREAK)
        if phrase.action == BRACKETED:
            while text[at] and at < start + LONGEST_BRACKET:
                at += 1
                if text[at - 1] == (c")" if text[start] == c"(" else c"]"):
                    return replace(edit, start, at, PLACEHOLDER, BREAK)
        elif phrase.action == NOTICE:
            return remove_notice(edit, start, at)
        elif phrase.action == BOOK_START:
            edit.written, edit.done = 0, start
            return replace(edit, start, after_book_start(text, at), GUTENBERG, BREAK)
        elif phrase.action == BOOK_END:
            return remove_back_matter(edit, start, at)
    return 0
