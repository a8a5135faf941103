"""Basis functions, which let a linear model bend."""


def hats(x: float, low: float, high: float, count: int) -> list[float]:
    """Triangular basis functions, evenly spaced: their weights draw a broken line through x."""
    heights = [0.0] * count
    if low < x < high:
        place = (x - low) / (high - low) * (count - 1)
        left = int(place) if place < count - 1 else count - 2
        heights[left], heights[left + 1] = 1 - (place - left), place - left
    else:
        heights[0 if x <= low else -1] = 1.0
    return heights


def one_hot(index: int, count: int) -> list[float]:
    """The last place stands for all beyond it."""
    flags = [0.0] * count
    flags[min(index, count - 1)] = 1.0
    return flags
