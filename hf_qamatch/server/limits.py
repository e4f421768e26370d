"""How much the server takes on."""

MAX_BYTES = 10_000_000  # of a request's body
MAX_HEADER_BYTES = 65_536
MAX_VALUES = 100_000  # in a request's JSON, those of ignored fields included
MAX_PAIRS = 1000  # in a request
MAX_RANK_FIELDS = 100
MAX_EXPLAINED = 50  # replies in a request
MAX_EXPLAINING = 4  # requests at once
MAX_QUEUE = 20_000  # pairs
MAX_LARGE_WAITING = 32  # requests
REQUEST_SECONDS = 30.0  # for a request to arrive whole
