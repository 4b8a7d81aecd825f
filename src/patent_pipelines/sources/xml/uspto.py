"""The USPTO's XML.

Paths are direct: the same element names recur under the citations and the field of search, where
they are not this document's.
"""

from patent_pipelines.sources.xml.layout import Layout
from patent_pipelines.sources.xml.markup import Markup

# An application and its grant share the application number, and most of their text.
_FAMILY = "US application "
_FRONT = "(us-bibliographic-data-grant | us-bibliographic-data-application)"
_PARTIES = f"{_FRONT}/*[self::parties or self::us-parties]"

ICE = Layout(
    name="USPTO ICE XML",
    origin="uspto",
    roots="us-patent-grant us-patent-application sequence-cwu",
    markup=Markup(
        records="us-patent-grant us-patent-application sequence-cwu",
        prose="invention-title abstract description claim patcit",
        dropped="""sequence-cwu drawings nplcit category classification-national addressbook
        us-field-of-classification-search field-of-search us-related-documents assignees agents
        examiners name residence nationality us-chemistry us-math
        action-date generating-office ipc-version-indicator cpc-version-indicator
        classification-level classification-value classification-status classification-data-source
        scheme-origination-code classification-cpc-text""",
    ),
    number=(f"{_FRONT}/publication-reference/document-id",),
    country="US",
    date=f"{_FRONT}/publication-reference/document-id/date",
    lang="'en'",
    texts={
        "title": f"{_FRONT}/invention-title",
        **{name: name for name in ("abstract", "claims", "description")},
    },
    cpc=(f"{_FRONT}/classifications-cpc//classification-cpc",),
    ipc=(
        f"{_FRONT}/classifications-ipcr/classification-ipcr",
        f"{_FRONT}/classification-ipc/*[self::main-classification or self::further-classification]",
    ),
    cites=(f"{_FRONT}/*[self::references-cited or self::us-references-cited]/*/patcit",),
    family=(_FAMILY, f"{_FRONT}/application-reference/document-id/doc-number"),
    claims=f"{_FRONT}/number-of-claims",
    inventors=(f"{_PARTIES}/inventors/*", f"{_PARTIES}/*/*[@app-type = 'applicant-inventor']"),
    skips={
        "sequence listing": "self::sequence-cwu",
        "design": f"{_FRONT}/application-reference[@appl-type = 'design']",
    },
)

PATDOC = Layout(
    name="USPTO PATDOC XML",
    origin="uspto",
    roots="PATDOC",
    markup=Markup(
        records="PATDOC",
        prose="B540 SDOAB SDODE CLM B110 B130 DNUM KIND CTRY",
        dropped="SDODR B562",
    ),
    number=("SDOBI/B100",),
    country="US",
    date="SDOBI/B100/B140",
    lang="'en'",
    texts={"title": "SDOBI//B540", "abstract": "SDOAB", "claims": "SDOCL", "description": "SDODE"},
    ipc=("SDOBI/B500/B510/*[self::B511 or self::B512]/PDAT",),
    cites=("SDOBI/B500/B560/B561/PCIT/DOC",),
    family=(_FAMILY, "SDOBI/B200/B210"),
    claims="SDOBI/B500/B570/B577",
    inventors=("SDOBI/B700/B720/B721",),
    skips={"design": "starts-with(SDOBI/B100/B110, 'D')"},
)

_PAP = "subdoc-bibliographic-information"
PAP = Layout(
    name="USPTO PAP XML",
    origin="uspto",
    roots="patent-application-publication",
    markup=Markup(
        records="patent-application-publication",
        prose="title-of-invention subdoc-abstract subdoc-description claim",
        dropped="number subdoc-drawings",
    ),
    number=(f"{_PAP}/document-id",),
    country="US",
    date=f"{_PAP}/document-id/document-date",
    lang="'en'",
    texts={
        "title": f"{_PAP}/technical-information/title-of-invention",
        **{name: f"subdoc-{name}" for name in ("abstract", "claims", "description")},
    },
    ipc=(f"{_PAP}/technical-information/classification-ipc/*/ipc",),
    family=(_FAMILY, f"{_PAP}/domestic-filing-data/application-number/doc-number"),
    inventors=(f"{_PAP}/inventors/*",),
)

MASTER_FILE = Layout(
    name="the CPC Master Classification File in XML",
    origin="uspto",
    roots="CPCMasterClassificationFile",
    markup=Markup(records="CPCMasterClassificationRecord", prose="", wrapped=True),
    number=("PatentGrantIdentification", "PatentPublicationIdentification"),
    country="US",
    cpc=("CPCClassificationBag//CPCClassification",),
)

LAYOUTS = [ICE, PATDOC, PAP, MASTER_FILE]
