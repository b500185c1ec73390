"""A fault is the text that says why a record is no board. Where its kind matters, its class tells it."""


class Fault(str):
    pass


class Broken(Fault):
    """Takes the place of a record's text that could not be read, so that the record keeps its number and its row."""


class NotSquare(Fault):
    """A rectangle where none is allowed."""


TOO_LONG = Broken("the record is longer than the limit of 1 MB")
