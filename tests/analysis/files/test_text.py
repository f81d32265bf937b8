import subprocess
import sys

import pytest

from trialtree.analysis.errors import InputError
from trialtree.analysis.files import limits, read_text

WESTERN = [
    "statement;valence\nhilft älteren Nachbarn;positive\nlügt häufig;negative\n",
    "statement,valence\n„grüßt“ – immer,positive\n",
    "id,größe\n1,2\n",
    "# Modell für Quellengedächtnis\nE EE D*d\n",
    "statement\ndoesn’t lie\n",
    "statement\nil a aidé sa mère à déménager\n",
    "statement\nayudó al niño\n",
    "id,pay\n1,£5\n2,5 €\n",
    "id,name\n" + "1,x\n" * 100_000 + "2,Jürgen\n",
]
JAPANESE = [
    "statement,valence\n老人に席を譲った,positive\n約束を破った,negative\n",
    "id,性別\n1,男\n2,女\n",
    "statement\n①友人を手伝う～\n",
]
WINDOWS = [
    *((text, "cp1252") for text in WESTERN),
    *((text, "cp932") for text in JAPANESE),
    ("statement\npomaga starszym sąsiadom\nczęsto kłamie przyjaciołom\n", "cp1250"),
    ("statement\nпомогает пожилым соседям\nчасто лжёт друзьям\n", "cp1251"),
    ("statement\n经常帮助年老的邻居\n经常对朋友撒谎\n", "gbk"),
    ("statement\n노인에게 자리를 양보했다\n약속을 어겼다\n", "cp949"),
]


@pytest.mark.parametrize(("text", "code_page"), WINDOWS, ids=range(len(WINDOWS)))
def test_windows_code_pages_and_unicode(text, code_page):
    for encoding in (code_page, "utf-8", "utf-8-sig", "utf-16"):
        assert read_text(text.encode(encoding)) == text, encoding


@pytest.mark.parametrize("word", ["naïve", "£5", "½", "è", "più", "Åsa", "Café", "Äpfel"])
@pytest.mark.parametrize("layout", ["id,name\n1,{}\n", "text;valence\n{};desirable\n"])
def test_a_short_western_file_is_read_as_typed_or_refused_with_its_line(word, layout):
    text = layout.format(word)
    try:
        assert read_text(text.encode("cp1252")) == text
    except InputError as error:
        assert f"line 2 could read {text.splitlines()[1]!r} or " in str(error)


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be"])
def test_utf16_without_a_byte_order_mark(encoding):
    assert read_text(WESTERN[0].encode(encoding)) == WESTERN[0]


@pytest.mark.parametrize("line_end", [b"\r\n", b"\r", b"\r\r\n"])
def test_line_ends(line_end):
    assert read_text(b"a" + line_end + b"b" + line_end) == "a\nb\n"


def test_a_letter_and_its_accent_become_one_character():
    assert read_text("a\u0308lter".encode()) == "\u00e4lter"


def test_empty_file():
    assert read_text(b"") == ""


def test_a_picture_is_refused():
    with pytest.raises(InputError, match=r"cat\.png is not readable as text"):
        read_text(b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + bytes(range(256)), name="cat.png")


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(InputError, match=r"Cannot read .*absent\.eqn"):
        read_text(tmp_path / "absent.eqn")


def test_size_limit(tmp_path):
    path = tmp_path / "model.eqn"
    path.write_bytes(b"a" * (limits.TEXT_BYTES + 1))
    with pytest.raises(InputError, match=r"model\.eqn is too large: the limit is 10,000,000 bytes"):
        read_text(path)


def test_reading_text_loads_no_scientific_library():
    program = (
        "import sys; from trialtree.analysis.files import read_text; read_text(b'a');"
        "print(sorted({'pandas', 'numpy', 'pyarrow'} & set(sys.modules)))"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True).strip() == "[]"
