"""Precision and recall of SAO triples on model-labelled claims.

Run `python -m benchmarks.sao --corpora FOLDER`, where the folder holds en_fr_pairs.parquet.
"""

import argparse
import json
from collections import Counter
from pathlib import Path

import pyarrow.parquet as pq

from patent_pipelines.text.sao import claim_triples

LABELS = Path(__file__).with_name("sao_labels.json")


def singular(noun):
    """A key that a noun shares with its regular plural, in either language."""
    noun = noun.lower().replace("’", "'")
    for plural, ending in (("eaux", "eau"), ("aux", "al"), ("ies", "y"), ("ie", "y")):
        if noun.endswith(plural):
            return noun.removesuffix(plural) + ending
    return noun.rstrip("esx") or noun


def keys(triples):
    """A verb is compared without its particle or preposition."""
    return Counter((singular(s), verb.lower().split()[0], singular(o)) for s, verb, o in triples)


def main():
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("--corpora", type=Path, required=True)
    options.add_argument("--fr", default="fr_core_news_md", help="the French parser")
    options.add_argument("--en", default="en_core_web_sm", help="the English parser")
    args = options.parse_args()
    pairs = pq.read_table(args.corpora / "en_fr_pairs.parquet", columns=["fr", "en"])
    totals = {"fr": Counter(), "en": Counter(), "all": Counter()}
    for claim in json.loads(LABELS.read_text(encoding="utf-8"))["claims"]:
        lang = claim["lang"]
        triples = claim_triples(pairs[lang][claim["row"]].as_py(), lang, getattr(args, lang))
        found, labelled = keys(triple.heads for triple in triples), keys(claim["triples"])
        for name in (lang, "all"):
            totals[name].update(
                claims=1,
                found=found.total(),
                labelled=labelled.total(),
                matched=(found & labelled).total(),
            )
    print(f"Parsers: {args.fr} and {args.en}. The reference triples are model-labelled.")
    for name, total in totals.items():
        matched, found, labelled = total["matched"], total["found"], total["labelled"]
        print(
            f"{name:>3}: {total['claims']} claims, "
            f"precision {matched / max(found, 1):.1%} ({matched}/{found}), "
            f"recall {matched / max(labelled, 1):.1%} ({matched}/{labelled})"
        )


if __name__ == "__main__":
    main()
