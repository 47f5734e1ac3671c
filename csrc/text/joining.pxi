# Which neighbouring words are one name, as in `GPT-4`, `k-means`, `U.S.`, `R&D` and `C++`.
# The name so far is text[first:end], and the next word text[start:stop].

cdef enum:  # as in text/cleaning.py
    PREFIX = 1
    NO_NAME = 2


cdef inline bint is_one_letter(const u8 *text, Py_ssize_t start, Py_ssize_t stop) noexcept nogil:
    """Latin or Greek, and without an accent, since that may be typed as a character of its own."""
    cdef u32 code = 0
    if stop - start == 2 and text[start] >= 0xC0:
        take_utf8(text + start, &code)
        return 0x391 <= code <= 0x3A9 or 0x3B1 <= code <= 0x3C9
    return stop - start == 1 and is_alpha(text[start])


cdef inline bint is_year(const u8 *text, Py_ssize_t start) noexcept nogil:
    cdef u32 number = 0
    return read_number(text, start, 10, 5, &number) == start + 4 and 1800 <= number < 2100


cdef bint hyphen_joins(
    const Tables *tables, const u8 *text, Py_ssize_t first, Py_ssize_t end, Py_ssize_t start, Py_ssize_t stop
) noexcept nogil:
    if is_one_letter(text, first, end):
        return text[first - 1] != c"-" or not is_among(text[first], "aeinoty")  # not `one-of-a-kind`
    cdef u32 left = look_up(tables, c"-", text + first, end - first, True)
    if left:
        return left == PREFIX and not is_digit(text[start])
    if is_digit(text[start]):
        return not is_digit(text[first]) and not is_year(text, start)
    if not is_one_letter(text, start, stop) or is_among(text[start], "aiI"):
        return False
    return text[stop] != c"-" and not (text[stop] == c"." and is_alpha(text[stop + 1]))


cdef bint dot_joins(
    const Tables *tables, const u8 *text, Py_ssize_t first, Py_ssize_t end, Py_ssize_t start, Py_ssize_t stop
) noexcept nogil:
    if is_digit(text[start]):
        return is_digit(text[end - 1])
    if is_alpha(text[end - 1]) and (end - first == 1 or text[end - 2] == c".") and is_alpha(text[start]):
        if stop - start == 1 or text[start + 1] == c"'":
            return True
    return look_up(tables, c".", text + start, stop - start, False)


cdef bint joins(
    const Tables *tables, const u8 *text, Py_ssize_t first, Py_ssize_t end, Py_ssize_t start, Py_ssize_t stop
) noexcept nogil:
    if start - end == 3 and text[end] == 0xE2 and text[end + 1] == 0x80 and text[end + 2] | 1 == 0x91:
        return hyphen_joins(tables, text, first, end, start, stop)  # U+2010 and U+2011
    if start - end != 1:
        return False
    if text[end] == c"-":
        return hyphen_joins(tables, text, first, end, start, stop)
    if text[end] == c".":
        return dot_joins(tables, text, first, end, start, stop)
    return (
        text[end] == c"&"
        and (is_one_letter(text, first, end) or is_one_letter(text, start, after_letters(text, start)))
        and after_letters(text, first) == end <= first + 2
        and start < after_letters(text, start) <= start + 2
    )


cdef inline Py_ssize_t end_of_name(const u8 *text, Py_ssize_t first, Py_ssize_t end) noexcept nogil:
    """Takes in the signs of `C++` and `F#`, but not those of `i++`."""
    cdef bint is_letter = end - first == 1 and is_alpha(text[first])
    if text[end] == c"#":
        return end + (is_letter and is_among(text[first] | 32, "acdfgj") and not is_alnum(text[end + 1]))
    if text[end] == c"+" and text[end + 1] == c"+" and text[end + 2] != c"+" and not is_digit(text[first]):
        return end + 2 * (not is_alpha(text[end + 2]) and not (is_letter and is_among(text[first], "ijknx")))
    return end
