"""The files in which the CPC and the IPC are published."""

from patent_pipelines.sources.scheme_files import inventory, parquet, scheme_xml, title_lists

FORMATS = (
    title_lists.CPC_TITLE_LIST,
    title_lists.IPC_TITLE_LIST,
    scheme_xml.CPC_XML,
    scheme_xml.IPC_XML,
    inventory.IPC_INVENTORY,
    parquet.SCHEME_TABLE,
    parquet.LIFETIMES_TABLE,
)
