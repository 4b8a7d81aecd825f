import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from patent_pipelines.scheme.slashless import resolve
from patent_pipelines.scheme.symbols import SYSTEMS, canonical, from_columns, is_slashless

seeded = settings(derandomize=True, database=None, deadline=None)
subclasses = st.from_regex(r"[A-H][0-9]{2}[A-Z]", fullmatch=True)
groups = st.integers(1, 999)
subgroups = st.from_regex(r"[0-9]{2}([0-9]{0,3}[1-9])?", fullmatch=True)


@pytest.mark.parametrize(
    ("written", "symbol"),
    [
        ("H01C 3/08", "H01C3/08"),
        ("h01c3/08 ", "H01C3/08"),
        ("G06F015/16", "G06F15/16"),
        ("H01M\u00a010/0562", "H01M10/0562"),
        ("G06F0017300000", "G06F17/30"),
        ("G21C3/33 (EP,US)", "G21C3/33"),
        ("A01D  17/10        19680901AFI20050322BHEP", "A01D17/10"),
        ("A61K   9/16        20060101A I20051008RMEP        ", "A61K9/16"),
        ("A24C   5/20        20130101 FI20130212BHEP", "A24C5/20"),
        ("A01D               20060101SFI20050322BHEP", "A01D"),
        (" 7G 06F  17/60   A", "G06F17/60"),
        ("2A 01N 43/08 -", "A01N43/08"),
        ("H04W  84/    20            A I", "H04W84/20"),
        ("G06F 17/30 (2006.01)", "G06F17/30"),
        ("G06F 17/30 2006.01", "G06F17/30"),
        ("G06F 17/30 20130101", "G06F17/30"),
        ("B29K 105:06", "B29K105/06"),
        ("B60R  900", "B60R9/00"),
        ("A01B 1", "A01B1/00"),
        ("G06F0017", "G06F17/00"),
        ("G06F", "G06F"),
        ("G06F0/00", None),
        ("G06F17/3", None),
        ("G06F17/30A", None),
        ("A01B1/00 A01C", None),
        ("A01B1/00 (EP) A01C1/00 (US)", None),
        ("705/14", None),
        ("1402", None),
    ],
)
@pytest.mark.parametrize("system", SYSTEMS)
def test_symbols_get_one_spelling(written, symbol, system):
    assert canonical(written, system) == symbol
    assert not is_slashless(written)


@pytest.mark.parametrize("symbol", ["Y02D10/00", "Y10S", "A01C2001/048"])
def test_the_cpcs_own_symbols_are_not_in_the_ipc(symbol):
    assert (canonical(symbol, "cpc"), canonical(symbol, "ipc")) == (symbol, None)


def test_only_the_ipc_is_read_by_columns_after_one_space():
    assert (canonical("G06F 1516", "ipc"), canonical("F16D 2500", "cpc")) == ("G06F15/16", None)


@pytest.mark.parametrize("written", ["A61M51723", "A61M 51723", "E03C 104", "C09D 133"])
def test_a_lost_slash_is_not_guessed(written):
    assert is_slashless(written)
    assert canonical(written, "ipc") is canonical(written, "cpc") is None


@pytest.mark.parametrize(
    ("code", "known", "symbol"),
    [
        ("A61M51723", {"A61M5/1723", "A61M5/00"}, "A61M5/1723"),
        ("A61M51723", set(), "A61M"),
        ("A44B1126", {"A44B1/126", "A44B11/26"}, "A44B"),
        ("E03C 104", {"E03C1/04"}, "E03C1/04"),
        ("C09D 133", {"C09D133/00"}, "C09D133/00"),
        ("C09D 133", set(), "C09D"),
        ("A01B1100", set(), "A01B11/00"),
        ("A01C2001048", {"A01C2001/048"}, "A01C2001/048"),
        ("A01B 1", set(), "A01B1/00"),
        ("705/14", set(), None),
    ],
)
def test_a_lost_slash_goes_to_the_one_place_that_fits(code, known, symbol):
    assert resolve(code, "cpc", known) == symbol


def test_a_scheme_overrules_columns_that_lost_a_space():
    assert resolve("G06F 3048", "ipc", {"G06F3/048"}) == "G06F3/048"
    assert resolve("G06F 1516", "ipc", set()) == "G06F15/16"
    assert resolve("Y02D1000", "ipc", set()) is None


@seeded
@given(subclasses, groups, subgroups, st.sampled_from(SYSTEMS))
def test_every_spelling_of_any_symbol_agrees(subclass, group, subgroup, system):
    symbol = f"{subclass}{group}/{subgroup}"
    spellings = [
        symbol,
        symbol.lower(),
        f"{subclass}{group:03}/{subgroup}",
        f"{subclass}{group:04}{subgroup:0<6}",
        f"{subclass}{group:4}/{subgroup:6}    20060101ALI20051220RMJP        ",
        f" 7{subclass[0]} {subclass[1:]}{group:4}/{subgroup:5}B",
        f"{subclass}{group:4}/{subgroup:>6}            A I",
        f"{subclass} {group}/{subgroup} (2006.01)",
        from_columns(f"{subclass}{group:3}{subgroup}"),
    ]
    if len(subgroup) > 4:
        del spellings[5]  # The old EP form has no room for these.
    assert {canonical(spelling, system) for spelling in spellings} == {symbol}


@seeded
@given(subclasses, groups, subgroups)
def test_a_lost_slash_never_gives_another_symbol(subclass, group, subgroup):
    code, symbol = f"{subclass}{group}{subgroup}", f"{subclass}{group}/{subgroup}"
    assert resolve(code, "cpc", {symbol}) == symbol
    assert resolve(code, "cpc", set()) in (symbol, subclass)


@seeded
@given(
    st.tuples(subclasses, st.text("0129 /:().AI", max_size=14)).map("".join) | st.text("Aé01 \n")
)
def test_any_text_is_refused_or_becomes_canonical(text):
    for system in SYSTEMS:
        symbol = resolve(text, system, set())
        assert symbol is None or canonical(symbol, system) == symbol
