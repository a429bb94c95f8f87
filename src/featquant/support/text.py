"""Values as text."""


def number_as_text(value: object) -> str:
    """A gap turns a column of whole numbers into floats, which must not change how they are spelt."""
    return str(value).removesuffix(".0")
