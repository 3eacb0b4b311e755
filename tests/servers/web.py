"""What a web server does for a folder of files: ranges, entity tags and index pages."""

import html
from pathlib import Path
from urllib.parse import quote, unquote, urlsplit

from proxy import Reply, Request


def serve_folder(root: Path, request: Request, indexes: bool = True) -> Reply:
    name = unquote(urlsplit(request.path).path)
    path = root / name.lstrip("/")
    if path.is_dir() and indexes:
        if not name.endswith("/"):
            return Reply(301, headers={"location": quote(name) + "/"})
        names = [each.name + "/" * each.is_dir() for each in sorted(path.iterdir())]
        links = "".join(f'<a href="{quote(each)}">{html.escape(each)}</a>\n' for each in names)
        return Reply(200, f"<html><title>Index of {html.escape(name)}</title>{links}</html>".encode())
    if not path.is_file():
        return Reply(404)
    status = path.stat()
    first, last = (int(number) for number in request.headers["range"].removeprefix("bytes=").split("-"))
    if first >= status.st_size:
        return Reply(416)
    with path.open("rb") as file:
        file.seek(first)
        body = file.read(last + 1 - first)
    span = f"bytes {first}-{first + len(body) - 1}/{status.st_size}"
    return Reply(206, body, {"content-range": span, "etag": f'"{status.st_mtime_ns}"'})
