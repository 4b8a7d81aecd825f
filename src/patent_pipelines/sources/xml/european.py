"""The XML of the EPO and of INPI, and the MAREC collection's."""

from patent_pipelines.sources.xml.layout import Layout
from patent_pipelines.sources.xml.markup import Markup

_BODY = {name: name for name in ("abstract", "claims", "description")}
_OLD_IPC = "*[self::main-classification or self::further-classification]"
_NOT_CITED = "not(ancestor::references-cited or ancestor::patent-family or ancestor::citation)"
_CPC = "patent-classification[not(classification-scheme/@scheme[not(starts-with(., 'CPC'))])]"

EP = Layout(
    name="EP full-text XML",
    origin="epo",
    roots="ep-patent-document",
    markup=Markup(records="ep-patent-document", prose="B542 abstract description claim"),
    number=(".",),
    country="EP",
    date="@date-publ",
    language="@lang | preceding-sibling::B541[1]",
    texts={"title": "SDOBI/B500/B540/B542", **_BODY},
    cpc=("SDOBI/B500/B520EP/classifications-cpc/classification-cpc",),
    ipc=(
        "SDOBI/B500/B510EP/classification-ipcr",
        "SDOBI/B500/B510/*[self::B511 or self::B512 or self::B513]",
    ),
    cites=(
        "SDOBI/B500/B560/B561/text",
        # An application has only what its description cites. Type L is an application's number.
        "ep-reference-list//patcit[not(@dnum-type = 'L')]/document-id",
    ),
    family=("EP application ", "SDOBI/B200/B210"),
    inventors=("SDOBI/B700/B720/B721",),
    parallel=True,
)

_FRONT = "bibliographic-data"
EXCHANGE = Layout(
    name="DOCDB or OPS XML",
    origin="docdb",
    roots="exchange-documents exchange-document world-patent-data",
    markup=Markup(
        records="exchange-document fulltext-document",
        prose="invention-title abstract description claim-text",
        dropped="patent-family nplcit",
        wrapped=True,
    ),
    number=("self::*[@doc-number]", f"{_FRONT}/publication-reference/document-id[country]"),
    date=f"(@date-publ | {_FRONT}/publication-reference/document-id/date)[1]",
    texts={"title": f"{_FRONT}/invention-title", **_BODY},
    cpc=(f"{_FRONT}/patent-classifications/{_CPC}",),
    ipc=(
        f"{_FRONT}/classifications-ipcr/classification-ipcr",
        f"{_FRONT}/classification-ipc/{_OLD_IPC} | {_FRONT}/classification-ipc/text",
    ),
    cites=(f"{_FRONT}/references-cited/citation/patcit/document-id[country][1]",),
    family=("", "@family-id"),
    inventors=tuple(
        f"{_FRONT}/parties/inventors/inventor[@data-format = '{spelling}']"
        for spelling in ("docdb", "epodoc", "docdba", "original")
    ),
    skips={"withdrawn": "starts-with(@status, 'D')", "not found": "@status = 'not found'"},
)

_NOTICE = "fr-bibliographic-data"
INPI = Layout(
    name="INPI XML",
    origin="inpi",
    roots="fr-patent-document",
    markup=Markup(records="fr-patent-document", prose="invention-title abstract description claim"),
    number=(f"{_NOTICE}//fr-publication-reference/document-id[country][doc-number]", "."),
    country="FR",
    date=f"({_NOTICE}//fr-publication-reference/document-id/date)[1]",
    lang="'fr'",
    texts={"title": f"{_NOTICE}//invention-title", **_BODY},
    cpc=(f"{_NOTICE}//{_CPC}[{_NOT_CITED}]",),
    ipc=(
        f"{_NOTICE}//classification-ipcr[{_NOT_CITED}]",
        f"{_NOTICE}/classification-ipc/{_OLD_IPC}",
    ),
    cites=(f"{_NOTICE}//citation/patcit/document-id[country][1]",),
    family=(
        "FR application ",
        f"{_NOTICE}/*[contains(name(), 'application-reference')]/document-id/doc-number",
    ),
    inventors=(f"({_NOTICE}//inventors)[1]/*[not(@sequence = preceding-sibling::*/@sequence)]",),
)

MAREC = Layout(
    name="MAREC XML",
    origin="marec",
    roots="patent-document",
    markup=Markup(records="patent-document", prose="invention-title abstract description claim"),
    number=(".",),
    date="@date",
    texts={"title": f"{_FRONT}/technical-data/invention-title", **_BODY},
    ipc=(
        f"{_FRONT}/technical-data/classifications-ipcr/classification-ipcr",
        f"{_FRONT}/technical-data/classification-ipc/{_OLD_IPC}",
    ),
    cites=(f"{_FRONT}/technical-data/citations//patcit/document-id[country][1]",),
    family=("", "@family-id"),
    inventors=(f"{_FRONT}/parties/inventors/inventor[@format = 'epo']",),
    parallel=True,
)

LAYOUTS = [EP, EXCHANGE, INPI, MAREC]
