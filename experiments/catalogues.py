"""The gettext catalogues: shipped ones in locales/, and researchers' own."""

from codecs import BOM_UTF8
from functools import cache
from io import BytesIO
from pathlib import Path

from trialtree.experiments.texts import PLACEHOLDER

LOCALES = Path(__file__).parent / "locales"
SOURCE_LANGUAGE = "en"


def shipped_languages() -> list[str]:
    return [SOURCE_LANGUAGE, *sorted(path.stem for path in LOCALES.glob("*.po"))]


@cache
def shipped_catalogue(language: str) -> dict[str, str]:
    path = LOCALES / f"{language.partition('-')[0]}.po"
    return read_catalogue(path.read_bytes()) if path.exists() else {}


def read_catalogue(content: bytes) -> dict[str, str]:
    """The finished translations in a .po file. Raises ValueError if it cannot be used."""
    from babel.messages.pofile import PoFileError, read_po

    try:
        messages = read_po(content.removeprefix(BOM_UTF8).splitlines(), abort_invalid=True)
    except UnicodeError as error:
        raise ValueError("it is not in the encoding that it declares: save it as UTF-8") from error
    except (PoFileError, LookupError) as error:
        raise ValueError(f"this is not a gettext .po file: {error}") from error
    translations = {
        message.id: message.string
        for message in messages
        if isinstance(message.id, str) and isinstance(message.string, str)
        if message.id and message.string and not message.fuzzy
    }
    if not translations:
        raise ValueError("the catalogue holds no finished translation")
    for text, translation in translations.items():
        # A lost placeholder would silently drop a rule or a manipulation from the screen.
        if differing := set(PLACEHOLDER.findall(text)) ^ set(PLACEHOLDER.findall(translation)):
            raise ValueError(
                f"{{{min(differing)}}} must be in both a text and its translation, or in neither: "
                f"see {text[:60]!r}"
            )
    return translations


@cache
def shipped_texts() -> dict[str, str]:
    """Every text marked with N_, and the file that it is first found in."""
    from babel.messages.extract import extract_from_dir

    texts: dict[str, str] = {}
    for path, _, text, _, _ in extract_from_dir(LOCALES.parent, keywords={"N_": None}):
        texts.setdefault(str(text), Path(path).as_posix())
    return texts


def catalogue_template() -> bytes:
    """A .po file with every shipped text and no translation, to start a new language from."""
    from babel.messages.catalog import Catalog
    from babel.messages.pofile import write_po

    header = "# What participants read. Keep each {placeholder} and the Markdown as they are."
    catalogue = Catalog(project="trialtree", header_comment=header, fuzzy=False)
    for text, path in shipped_texts().items():
        catalogue.add(text, locations=[(path, 0)])
    file = BytesIO()
    write_po(file, catalogue, width=100, include_lineno=False)
    return file.getvalue()
