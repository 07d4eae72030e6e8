"""Turns a raw mail into what was said. It is slow and its input is anyone's, so it runs in a thread."""

import hashlib
import re
from dataclasses import dataclass
from email import message_from_bytes, policy
from email.message import EmailMessage, MIMEPart
from email.utils import getaddresses
from io import BytesIO
from typing import Any, cast

from makegood.channels.email.links import without_links
from makegood.channels.email.own_words import own_words, text_of_html
from makegood.channels.threads.arrivals import Said, Unread, storable
from makegood.chat.photos import MAX_PHOTO_BYTES, BadPhoto, redraw
from makegood.connectors.imap import RawMail
from makegood.connectors.smtp import is_one_address

# The big providers let 25 MB of attachments through, which is this much once encoded.
MAX_MAIL_BYTES = 36_000_000
# The standard library's parser slows down badly on very long headers, and on very many parts or lines.
_MAX_HEADER_BYTES, _MAX_PARTS, _MAX_LINES = 200_000, 200, 600_000
_MAX_FIELD_CHARS, _MAX_PARSED_CHARS = 8000, 1000
_MOST_PHOTOS = 5
# Anything smaller is a logo in a signature.
_SMALLEST_PHOTO_PIXELS = 200
_SUBJECT_CHARS, _MOST_REFERENCES = 120, 20
_MESSAGE_ID = re.compile(r"<(?:(?!=\?)[!-;=?-~]){1,250}>")
_REPLY_PREFIXES = re.compile(r"^(?:(?:re|aw|res|antw|fwd?|wg|rv|tr|enc) ?: *)+", re.IGNORECASE)
_MACHINE_HEADERS = ("List-Id", "List-Unsubscribe", "X-Autoreply", "X-Autorespond", "X-Failed-Recipients")
_MACHINE_NAMES = re.compile(r"(mailer-daemon|postmaster|(do-?not|no)[-_.]?reply|bounces?)([-+.].*)?@", re.IGNORECASE)
_PARTS = re.compile(rb"^(?:--|content-type:)", re.MULTILINE | re.IGNORECASE)


class Unreadable(Exception):
    """The message says why, and holds nothing from the mail."""


@dataclass(frozen=True)
class Written:
    id: str
    said: Said


@dataclass(frozen=True)
class Automatic:
    """Never answered, as its sender might answer that."""

    bounced: tuple[str, ...] = ()  # the ids of mail that it says could not be delivered


class _PlainHeaders(policy.EmailPolicy):
    """The usual policy parses a header afresh at each look, which a crafted mail can stretch to minutes."""

    def header_fetch_parse(self, name: str, value: str) -> Any:
        bounded = value[:_MAX_PARSED_CHARS]
        return super().header_fetch_parse(name, bounded) if name.lower() == "subject" else " ".join(bounded.split())


class _Part(EmailMessage):
    def is_attachment(self) -> bool:
        return self.get_content_disposition() == "attachment"


def read_mail(raw: RawMail) -> Written | Automatic:
    head = re.split(rb"\r?\n\r?\n", raw.content, maxsplit=1)[0]
    if len(head) > _MAX_HEADER_BYTES:
        raise Unreadable("Its headers are too long.")
    is_small = raw.content.count(b"\n") <= _MAX_LINES and len(_PARTS.findall(raw.content)) <= 2 * _MAX_PARTS
    is_whole = raw.is_whole and is_small
    try:
        mail = cast(EmailMessage, message_from_bytes(raw.content if is_whole else head, _Part, policy=_PlainHeaders()))
        return _read(mail, raw.content, is_whole)
    except (ValueError, LookupError, AttributeError, TypeError, RecursionError) as error:
        raise Unreadable(f"It is not a well-formed mail ({type(error).__name__}).") from None


def _read(mail: EmailMessage, content: bytes, is_whole: bool) -> Written | Automatic:
    if mail.get_content_type() == "multipart/report":
        has_failed = re.search(rb"(?im)^action: *failed", content)
        return Automatic(tuple(_MESSAGE_ID.findall(content.decode("latin-1"))[:100]) if has_failed else ())
    senders = _addresses(mail, "From")
    if _is_from_a_machine(mail) or any(map(_MACHINE_NAMES.match, senders)):
        return Automatic()
    if len(senders) != 1 or not is_one_address(senders[0]):
        raise Unreadable("Its From header is not one address.")
    mail_id = next(iter(_ids(mail, "Message-ID")), "")
    subject = _REPLY_PREFIXES.sub("", " ".join(str(mail["Subject"] or "").split()))
    jpegs, unread = _photos(mail) if is_whole else ((), "too_large")
    said = Said(
        address=senders[0],
        text=without_links(storable(_text(mail))) if is_whole else "",
        subject=without_links(storable(subject))[:_SUBJECT_CHARS],
        mail_id=mail_id,
        answers=tuple(_ids(mail, "In-Reply-To") + _ids(mail, "References")[::-1])[:_MOST_REFERENCES],
        has_other_recipients=len(_addresses(mail, "To", "Cc")) > 1,
        jpegs=jpegs,
        unread=unread,
    )
    return Written(mail_id or hashlib.sha256(content).hexdigest(), said)


def _is_from_a_machine(mail: EmailMessage) -> bool:
    def word(name: str) -> str:
        return "".join(_raw(mail, name)).partition(";")[0].strip().lower()

    is_bulk = word("Precedence") in ("bulk", "junk", "list", "auto_reply")
    is_marked = word("Auto-Submitted") not in ("", "no") or any(name in mail for name in _MACHINE_HEADERS)
    return is_bulk or is_marked or word("Return-Path") == "<>"


def _raw(mail: EmailMessage, *names: str) -> list[str]:
    """Undecoded, so that an encoded display name cannot pass for an address."""
    wanted = [name.lower() for name in names]
    return [" ".join(value.split())[:_MAX_FIELD_CHARS] for name, value in mail.raw_items() if name.lower() in wanted]


def _addresses(mail: EmailMessage, *names: str) -> list[str]:
    return [address for _, address in getaddresses(_raw(mail, *names))]


def _ids(mail: EmailMessage, name: str) -> list[str]:
    return _MESSAGE_ID.findall(" ".join(_raw(mail, name)))


def _text(mail: EmailMessage) -> str:
    if (body := mail.get_body(("plain", "html"))) is None:
        return ""
    # Apple Mail cuts a text into several parts, around the photos in it.
    parts = [body, *(part for part in mail.iter_parts() if part is not body and _is_more_text(part))]
    if body.get_content_subtype() == "html":
        return own_words(text_of_html(_decoded(body)))
    return own_words("\n".join(map(_decoded, parts)))


def _is_more_text(part: MIMEPart) -> bool:
    return part.get_content_type() == "text/plain" and not part.is_attachment() and not part.get_filename()


def _decoded(part: MIMEPart) -> str:
    from bs4.dammit import UnicodeDammit

    declared = [charset] if (charset := part.get_content_charset()) else []
    return UnicodeDammit(_bytes(part), declared, user_encodings=["utf-8", "windows-1252"]).unicode_markup or ""


def _bytes(part: MIMEPart) -> bytes:
    return cast(bytes, part.get_payload(decode=True) or b"")


def _photos(mail: EmailMessage) -> tuple[tuple[bytes, ...], Unread | None]:
    from PIL import Image

    jpegs: list[bytes] = []
    unread: Unread | None = None
    for part in mail.walk():
        is_attached = part.is_attachment() and "signature" not in part.get_content_subtype()
        if part.get_content_maintype() != "image" and part.get_content_type() != "application/octet-stream":
            unread = "attachment" if is_attached else unread
            continue
        try:
            if len(jpegs) >= _MOST_PHOTOS or len(upload := _bytes(part)) > MAX_PHOTO_BYTES:
                raise BadPhoto
            if min(Image.open(BytesIO(jpeg := redraw(upload))).size) >= _SMALLEST_PHOTO_PIXELS:
                jpegs.append(jpeg)
        except BadPhoto:
            unread = "photo" if is_attached or part.get_content_subtype() != "gif" else unread
    return tuple(jpegs), unread
