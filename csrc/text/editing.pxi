# One pass of cleaning over one text: what the rules share. The text is UTF-8 with a zero byte on either side,
# so that a rule may look about without checking bounds. No replacement is longer than what it replaces.

from libc.string cimport memmove, strchr, strncasecmp, strstr

from textscan cimport little_endian, load, mixed


cdef enum Debris:  # as in text/cleaning.py
    LINK, ADDRESS, TAG, SCRIPT, ENTITY, COMMAND, ESCAPE, PLACEHOLDER, COPYRIGHT, GUTENBERG
    ENCODED, BROKEN_WORD, UNCOUNTED

cdef enum:
    NOTHING = 0
    BREAK = 59  # a semicolon, which ends the word, the phrase and the clause
    UNSURVEYED = -1
    TABLE_SLOTS = 8192  # nearly four times the names in it
    HEAD_SLOTS = 4093

cdef struct Phrase:
    u32 head  # its first four bytes, caseless
    int action
    bint anywhere  # otherwise only where a sentence starts
    Py_ssize_t size
    const char *text

cdef struct Tables:
    u64 hashes[TABLE_SLOTS]
    u32 values[TABLE_SLOTS]
    u8 is_head[HEAD_SLOTS]  # whether some phrase's head leaves this remainder
    Phrase *phrases
    Py_ssize_t phrase_count

cdef struct Edit:
    const Tables *tables
    const u8 *text
    Py_ssize_t size
    Py_ssize_t done  # the text before this place has been copied or replaced
    u8 *out
    Py_ssize_t written
    u32 *firsts  # for each byte, the characters of the original that it came from; may be NULL
    u32 *lasts
    i64 *counts
    bint again  # an entity has uncovered something more to clean
    bint had_tags, tags_are_text
    Py_ssize_t no_tag_before
    bint no_comment_ends, no_script_ends  # so that a search to the end fails only once
    int is_markup, is_tex, has_escapes
    u64 hidden_braces  # a stack of bits: whether each open brace was removed
    int depth


cdef inline bint is_lower(u8 code) noexcept nogil:
    return <u8>(code - c"a") < 26


cdef inline bint is_upper(u8 code) noexcept nogil:
    return <u8>(code - c"A") < 26


cdef inline bint is_alpha(u8 code) noexcept nogil:
    return is_lower(code | 32)


cdef inline bint is_digit(u8 code) noexcept nogil:
    return <u8>(code - c"0") < 10


cdef inline bint is_alnum(u8 code) noexcept nogil:
    return is_alpha(code) | is_digit(code)


cdef inline bint is_white(u8 code) noexcept nogil:
    return code == c" " or <u8>(code - c"\t") < 5


cdef inline bint is_among(u8 code, const char *codes) noexcept nogil:
    while codes[0] and codes[0] != code:
        codes += 1
    return codes[0] != 0


cdef inline bint begins(const u8 *text, const char *lower_case) noexcept nogil:
    """Whether the text begins so, in any case."""
    while lower_case[0] and text[0] + 32 * is_upper(text[0]) == <u8>lower_case[0]:
        text += 1
        lower_case += 1
    return lower_case[0] == 0


cdef inline Py_ssize_t after_letters(const u8 *text, Py_ssize_t at) noexcept nogil:
    while is_alpha(text[at]):
        at += 1
    return at


cdef inline Py_ssize_t after_spaces(const u8 *text, Py_ssize_t at) noexcept nogil:
    while text[at] == c" " or text[at] == c"\t":
        at += 1
    return at


cdef inline Py_ssize_t read_number(
    const u8 *text, Py_ssize_t at, int base, int most, u32 *number
) noexcept nogil:
    """Reads at most `most` digits, and returns where they end."""
    cdef Py_ssize_t end = at + most
    number[0] = 0
    while at < end and (is_digit(text[at]) or (base == 16 and <u8>((text[at] | 32) - c"a") < 6)):
        number[0] = number[0] * base + (text[at] & 15) + 9 * is_alpha(text[at])
        at += 1
    return at


cdef inline u32 printable(u32 code) noexcept nogil:
    if code == 146:  # an apostrophe in Windows-1252, as browsers take it
        return c"'"
    if code == 0 or 128 <= code < 160 or 0xD800 <= code < 0xE000 or code > 0x10FFFF:
        return BREAK
    return code


cdef inline u64 hash_of_name(u8 prefix, const u8 *name, Py_ssize_t size, u8 case_bit) noexcept nogil:
    cdef u64 state = mixed(prefix)
    cdef Py_ssize_t i
    for i in range(size):
        state = (state ^ (name[i] | case_bit)) * 0x100000001B3ULL
    return mixed(state) | 1ULL << 63


cdef inline Py_ssize_t slot_of(const Tables *tables, u64 hash) noexcept nogil:
    cdef Py_ssize_t slot = hash % TABLE_SLOTS
    while tables.hashes[slot] and tables.hashes[slot] != hash:
        slot = (slot + 1) % TABLE_SLOTS
    return slot


cdef inline u32 look_up(
    const Tables *tables, u8 prefix, const u8 *name, Py_ssize_t size, bint caseless
) noexcept nogil:
    """The value of `prefix + name` in text/cleaning.py's names, or 0."""
    return tables.values[slot_of(tables, hash_of_name(prefix, name, size, 32 * caseless))]


cdef inline u32 head_of(const u8 *text) noexcept nogil:
    return <u32>little_endian(load(text)) | 0x20202020U


cdef inline void keep_until(Edit *edit, Py_ssize_t end) noexcept nogil:
    cdef Py_ssize_t size = end - edit.done
    memcpy(edit.out + edit.written, edit.text + edit.done, size)
    if edit.firsts:
        memmove(edit.firsts + edit.written, edit.firsts + edit.done, 4 * size)
        memmove(edit.lasts + edit.written, edit.lasts + edit.done, 4 * size)
    edit.written += size
    edit.done = end


cdef inline Py_ssize_t replace(
    Edit *edit, Py_ssize_t start, Py_ssize_t end, Debris debris, u32 code, u32 accent=0
) noexcept nogil:
    """Puts a character, or NOTHING, for the text from start to end. Returns the end."""
    cdef Py_ssize_t i, written
    cdef u32 first, last
    keep_until(edit, start)
    written = edit.written
    if code:
        written = put_utf8(edit.out + written, code) - edit.out
    if accent:
        written = put_utf8(edit.out + written, accent) - edit.out
    if edit.firsts:
        first, last = edit.firsts[start], edit.lasts[end - 1]
        for i in range(edit.written, written):
            edit.firsts[i], edit.lasts[i] = first, last
    edit.written, edit.done = written, end
    edit.counts[<int>debris] += 1
    return end
