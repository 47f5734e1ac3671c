import unicodedata

import pytest

from plda_cli.core.errors import UsageError
from plda_cli.text.languages import told_language
from plda_cli.text.stoplists import CODES, own_languages, stoplist
from plda_cli.text.tokenize import Tokenizer
from tests.text.scanning import tokens_by

# Model-written: each says that the garden is open, but that not all children can come.
SENTENCES = {
    "english": "The garden is open, but not all of the children can come with us",
    "german": "Der Garten ist offen, aber nicht alle Kinder können mit uns kommen",
    "french": "Le jardin est ouvert, mais tous les enfants ne peuvent pas venir avec nous",
    "spanish": "El jardín está abierto, pero no todos los niños pueden venir con nosotros",
    "portuguese": "O jardim está aberto, mas nem todas as crianças podem vir com ele",
    "italian": "Il giardino è aperto, ma non tutti i bambini possono venire con noi",
    "dutch": "De tuin is open, maar niet alle kinderen kunnen met ons mee",
    "swedish": "Trädgården är öppen, men inte alla barn kan komma med oss",
    "polish": "Ogród jest otwarty, ale nie wszystkie dzieci mogą przyjść z nami",
    "romanian": "Grădina este deschisă, dar nu toți copiii pot să vină cu noi",
    "turkish": "Bahçe açık ama her çocuk bizim ile gelmek için hazır değil",
    "greek": "Ο κήπος είναι ανοιχτός, αλλά δεν μπορούν όλα τα παιδιά να έρθουν",
    "russian": "Сад открыт, но не все дети могут прийти с нами",
    "ukrainian": "Сад відкритий, але не всі діти можуть прийти з нами",
    "arabic": "هذه الحديقة مفتوحة لكن لا يمكن أن يأتي كل الأطفال",
    "hindi": "बगीचा खुला है लेकिन सभी बच्चे हमारे साथ नहीं आ सकते",
    "chinese": "花园是开放的，但是有些孩子不能和我们一起来",
    "japanese": "庭は開いていますが、すべての子供が来られるわけではない",
    "thai": "สวนเปิดอยู่แต่เด็กบางคนไม่สามารถมากับเรา",
}


@pytest.mark.parametrize("language", SENTENCES)
def test_language_is_told(language):
    assert told_language([SENTENCES[language]]) == language


@pytest.mark.parametrize("text", ["", "soil rain die cast", "Los Angeles Las Vegas rain", "a e o y u w1 w2"])
def test_english_when_in_doubt(text):
    assert told_language([text]) == "english"


@pytest.mark.parametrize(
    ("language", "text", "tokens"),
    [
        ("de", "Der Mensch hat Recht und Zeit", "mensch recht zeit"),
        ("italian", "Il lavoro nella città dell'anno", "lavoro città anno"),
        ("romanian", "Și mere şi ţară", "mere țară"),
        ("greek", "ΕΙΝΑΙ είναι Τους κήπους", "κήπους"),
        ("turkish", "IŞIK İÇİN Ankara'da I\u0307zmir", "ışık ankara izmir"),
        ("arabic", "كِتَاب فِي كتـــاب الى ـــ", "كتاب كتاب"),
        ("latin", "terra et aqua", "terra aqua"),
    ],
)
def test_words_of_a_language(language, text, tokens):
    for form in "NFC", "NFD":
        assert tokens_by(unicodedata.normalize(form, text), language=language) == tokens


def test_options_override_what_is_told():
    assert tokens_by(SENTENCES["german"]) == "garten offen kinder kommen"
    assert tokens_by(SENTENCES["german"], stopwords="english").startswith("der garten ist")
    assert tokens_by("IŞIK ve the", language="turkish", stopwords="english") == "ışık ve"
    assert tokens_by("IŞIK İÇİN", language="turkish", token_regex=r"\S+") == "ışık"
    with pytest.raises(UsageError, match="knows no 'klingon'"):
        tokens_by("", language="klingon")


def test_every_language_has_a_stop_list():
    assert all(len(stoplist(language)) > 10 for language in CODES)
    assert not {"computer", "research", "system"} & set(stoplist("english"))


@pytest.mark.parametrize("language", own_languages())
def test_no_listed_word_escapes_its_list(language):
    listed = [word for word in stoplist(language, clean=True) if "'" not in word]
    tokenizer = Tokenizer.build(language=language, stopwords=listed)
    escaped = tokenizer.tokens(" ".join(listed))
    assert len(escaped) <= (len(listed) // 8 if language in ("chinese", "japanese", "thai") else 0), escaped
