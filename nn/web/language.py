"""Which language a request is answered in, and `say` for the templates."""

from numbers import Real
from typing import Any

from flask import Flask, Response, has_request_context, request
from markupsafe import Markup, escape

from nn import languages
from nn.languages import CODES, ENGLISH, Language
from nn.text.messages import Message, plural, say

COOKIE = "digitlab_lang"
YEAR_SECONDS = 365 * 24 * 3600


def install(app: Flask) -> None:
    app.jinja_env.globals.update(
        say=lambda *template, **values: as_html(say(*template, **values)),
        plural=lambda *templates, **values: as_html(plural(*templates, **values)),
        language=language,
        all_languages=lambda: [languages.named(code) for code in CODES],
        catalogue_for_scripts=catalogue_for_scripts,
    )
    app.jinja_env.finalize = lambda shown: (
        translated(shown) if isinstance(shown, Message) else shown
    )
    app.after_request(remember_choice)


def language_code() -> str:
    """The address decides, then an earlier choice, then the browser. The API is in English.

    The page's own requests name its language in Accept-Language, and so need no cookie.
    """
    if not has_request_context() or not request.endpoint or request.blueprint == "api":
        return ENGLISH
    earlier = request.cookies.get(COOKIE) if request.endpoint == "page" else None
    preferred = [tag for tag, quality in request.accept_languages if quality]
    offered = map(code_for, [request.args.get("lang"), earlier, *preferred])
    return next(filter(None, offered), ENGLISH)


def code_for(tag: str | None) -> str | None:
    """Our language for a tag such as es-MX, if we have one."""
    codes = {code.lower(): code for code in CODES}
    tag = (tag or "").lower().replace("_", "-")
    return codes.get(tag) or codes.get(tag.partition("-")[0])


def language() -> Language:
    return languages.named(language_code())


def uses_decimal_comma() -> bool:
    """Return whether the visitor writes a half as 0,5, as in Spain but not in Mexico.

    The page's language decides, in the region that `?locale=` or the browser names for it.
    """
    from babel import Locale, UnknownLocaleError  # Reading digits should not wait for this import.

    code = language_code()
    tags = [request.args.get("locale", ""), *request.accept_languages.values()]
    tag = next((tag for tag in tags if code_for(tag) == code), code)
    try:
        locale = Locale.parse(tag.replace("-", "_"))
    except (ValueError, UnknownLocaleError):
        locale = Locale.parse(code.replace("-", "_"))
    return locale.number_symbols["latn"]["decimal"] == ","


def translated(text: str) -> str:
    """A plain string, in the request's language."""
    return str.__str__(text) if language_code() == ENGLISH else language().translate(text)


def remember_choice(response: Response) -> Response:
    if request.endpoint == "page":
        response.vary.update(["Accept-Language", "Cookie"])
        if chosen := code_for(request.args.get("lang")):
            response.set_cookie(COOKIE, chosen, YEAR_SECONDS, httponly=True, samesite="Lax")
    return response


def as_html(message: Message) -> Markup:
    """A template's own text may hold tags. The values that go into it stay text."""
    values = {
        name: value if isinstance(value, Real) else escape(language().translate(value))
        for name, value in message.values.items()
    }
    return Markup(language().format(language().template_of(message), **values))


def catalogue_for_scripts() -> dict[str, Any]:
    """What static/js/lib/say.js reads. Past 100, every language's plural forms repeat."""
    forms = [language().plural_form(n) for n in range(200)]
    return {"translations": language().translations, "plural_forms": forms}
