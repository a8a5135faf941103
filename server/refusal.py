"""An error with its HTTP status."""

STORE_IS_DOWN = "The store cannot be used just now. Try again"  # it hides the store's address


class Refusal(Exception):
    def __init__(self, status: int, message: str) -> None:
        super().__init__(message)
        self.status = status
