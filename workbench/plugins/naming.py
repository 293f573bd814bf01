"""The rule for stored names. The models need it, and must load without pydantic."""

import re

# A stored name has no dot or slash, so it is never mistaken for a file.
NAME_PATTERN = r"^\w[\w-]{0,59}\Z"
NAME_RULE = "A name is up to 60 letters, digits, _ and -."


def is_name(value: object) -> bool:
    return isinstance(value, str) and bool(re.match(NAME_PATTERN, value))
