class Error(Exception):
    """A failure, in BigQuery's words.

    `reason` is BigQuery's, such as "invalidQuery", or "notImplemented" for what bqemu lacks.
    `line` and `column` count from 1, and are None if the error has no place in the script.
    `notes` has the sides of a failed ASSERT, and the call stack.
    """

    def __init__(self, message: str, reason: str, line: int, column: int, notes: str) -> None:
        super().__init__(message, reason, line, column, notes)
        self.message = message
        self.reason = reason
        self.line = line or None
        self.column = column or None
        self.notes = notes

    def __str__(self) -> str:
        return f"{self.message}\n{self.notes}".rstrip("\n")
