"""Splitting a sentence into words. It is apart so that what needs only this needs no PyTorch."""

import re


def words_of(sentence: str) -> list[str]:
    return re.findall(r"\w+(?:['-]\w+)*", sentence.lower().replace("\u2019", "'"))
