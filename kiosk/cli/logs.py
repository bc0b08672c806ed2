"""The log of a command that keeps running: the kiosk, the server or the sandbox."""


def start_logging() -> None:
    """Write dated lines to standard error. Other libraries add only their warnings, once."""
    import logging

    seen: set[object] = set()

    def is_news(record: logging.LogRecord) -> bool:
        # Libraries warn of each malformed request, so any caller could fill the disk.
        source = record.pathname, record.lineno, record.exc_info and record.exc_info[0]
        is_repeat = source in seen
        seen.add(source)
        return record.name.startswith("kiosk") or not is_repeat

    handler = logging.StreamHandler()
    handler.addFilter(is_news)
    logging.basicConfig(
        format="%(asctime)s %(levelname)s %(message)s",
        datefmt="%Y-%m-%dT%H:%M:%S%z",
        handlers=[handler],
    )
    logging.getLogger("kiosk").setLevel(logging.INFO)
