"""The size of an ID3 tag, which is all that is needed to pass over it."""

HEADER_BYTES = 10
VERSION_1_BYTES = 128


def tag_bytes(head: bytes) -> int:
    """Of the tag that begins with `head`, or 0 if none does."""
    if head.startswith(b"TAG"):
        return VERSION_1_BYTES
    if not head.startswith(b"ID3"):
        return 0
    sevens = reversed(head[6:HEADER_BYTES])
    return HEADER_BYTES + sum(byte << 7 * place for place, byte in enumerate(sevens))
