import contextlib
from xml.sax.saxutils import escape

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from lxml import etree

from patent_pipelines.sources.xml.engine import new_parser, parse
from patent_pipelines.sources.xml.markup import DEEPEST_NESTING, Markup
from patent_pipelines.sources.xml.prose import fragment_text

seeded = settings(max_examples=300, derandomize=True, deadline=None, database=None)
MARKUP = Markup(records="r", prose="t", dropped="x")
_WORDS = st.text(" \n\tab]>&<\"'é€", max_size=6)
_FRAGMENTS = st.recursive(
    _WORDS.map(escape) | st.sampled_from(["<br/>", "<!-- <p> -->", "<?pi <p> ?>", "&#x3bc;"]),
    lambda inner: st.builds(
        lambda tag, parts: f'<{tag} a=\'>"\' b="/">{"".join(parts)}</{tag} >',
        st.sampled_from(["p", "b", "li"]),
        st.lists(inner, max_size=4),
    ),
)


@seeded
@given(_FRAGMENTS)
def test_flattened_text_is_what_a_tree_would_give(fragment):
    root = etree.fromstring(f"<t>{fragment}</t>")
    for block in root.iter("p", "li", "br"):
        block.text, block.tail = f"|{block.text or ''}", f"|{block.tail or ''}"
    lines = etree.tostring(root, method="text", encoding="unicode").split("|")
    assert fragment_text(fragment) == "\n".join(filter(None, (" ".join(x.split()) for x in lines)))


@seeded
@given(st.lists(st.sampled_from([*"<>/!-?[]\"'& x:", "<t>", "</t>", "<r>", "</r>", "<!--", "<p>"])))
def test_no_damage_reaches_past_its_record(pieces):
    sound = "<r><t>sound</t></r>"
    texts = []
    for record in MARKUP.cut(f"{sound}<r>{''.join(pieces)}<a>{sound}".encode()):
        with contextlib.suppress(ValueError):
            texts.append(parse(record, new_parser()).findtext("t"))
    assert texts[0] == "sound"
    assert texts.count("sound") == 2 or "</r>" in "".join(pieces)


def test_namespaces_and_dropped_elements_vanish():
    (record,) = MARKUP.cut(
        b'<n:r xmlns="u:v" xml:lang="fr"><x><t>a</t></x><n:t>b<x>c</x></n:t></n:r>'
    )
    root = parse(record, new_parser())
    assert (root.tag, root.get("xml-lang")) == ("r", "fr")
    assert [(child.tag, child.text) for child in root] == [("t", "b")]


def test_brackets_around_a_removed_tag_stay_text():
    assert fragment_text("]]<b>></b><![CDATA[ <i> ]]>") == "]]> <i> "


def test_nesting_past_the_limit_is_refused():
    with pytest.raises(ValueError, match="nest more than 256"):
        fragment_text("<b>" * DEEPEST_NESTING + "</b>" * DEEPEST_NESTING)
