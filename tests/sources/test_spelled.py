import pytest

from patent_pipelines.sources.spelled import restored


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("10.degree..+-.2.degree. C.", "10°±2° C."),
        (".lambda.=5 .mu.m, 3 k.OMEGA.", "λ=5 μm, 3 kΩ"),
        ("H.sub.2 SO.sub.4 and (CH.sub.2).sub.n in cm.sup.2", "H2SO4 and (CH2)n in cm2"),
        ("CO.sub.2 Lasers ##STR1##", "CO2 Lasers "),
        ("e.g. U.S. Pat. a.unknown.b", "e.g. U.S. Pat. a.unknown.b"),
    ],
)
def test_spelled_characters_are_restored(written, meant):
    assert restored(written) == meant
