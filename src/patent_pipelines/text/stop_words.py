"""Stop words, folded as `words.fold` folds text."""

_FRENCH = """
afin ainsi alors au aucun aucune auquel aussi autre autres aux auxquelles auxquels avec avoir ayant
ce ceci cela celle celles celui ces cet cette ceux chacun chacune chaque ci comme dans de depuis
des desdites desdits desquelles desquels donc dont du dudit duquel elle elles en encore entre est
et etaient etait etant ete etre eux il ils jusque la ladite laquelle le ledit lequel les lesdites
lesdits lesquelles lesquels leur leurs lors lorsque lui mais meme memes ne ni notamment nous on ont
ou par parmi pas peut peuvent plus plusieurs pour puis quand que quel quelle quelles quels qui sa
se selon sera seront ses si soient soit sont sur tel telle telles tels tous tout toute toutes tres
un une
"""


def stop_words() -> dict[str, list[str]]:
    """By language. The English list is scikit-learn's 318 words; the CPC paper removes 320."""
    from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

    return {"en": sorted(ENGLISH_STOP_WORDS), "fr": _FRENCH.split()}
