"""Choose the language of a request, and let the templates translate their text."""

from numbers import Real
from typing import Any

from flask import Flask, Response, current_app, has_request_context, request
from markupsafe import Markup, escape

from nn import languages
from nn.languages import CODES, ENGLISH, Language
from nn.text.messages import Message, plural, say
from nn.web.access import is_lab_request

COOKIE = "digitlab_lang"
COOKIE_SECONDS = 365 * 24 * 3600


def install(app: Flask) -> None:
    """Give the templates `say` and `plural`, and remember each visitor's choice of language."""
    app.jinja_env.globals.update(
        say=lambda *template, **values: to_html(say(*template, **values)),
        plural=lambda *templates, **values: to_html(plural(*templates, **values)),
        language=language,
        all_languages=lambda: [languages.get_language(code) for code in CODES],
        catalogue_for_scripts=catalogue_for_scripts,
    )
    app.jinja_env.finalize = lambda value: (
        translated(value) if isinstance(value, Message) else value
    )
    app.after_request(remember_choice)


def language_code() -> str:
    """Return the code of the language to answer in. The public API is always in English.

    `?lang=` decides, then an earlier choice, and then the browser. The page's own requests name its
    language in Accept-Language, so a page that is still open is not affected by a later choice.
    """
    if not has_request_context() or request.blueprint == "api":
        return ENGLISH
    if not request.endpoint and not is_lab_request():  # A program asked for a route that we lack.
        return ENGLISH
    earlier = request.cookies.get(COOKIE) if request.endpoint == "page" else None
    accepted = [tag for tag, quality in request.accept_languages if quality]
    candidates = map(match_language, [request.args.get("lang"), earlier, *accepted])
    return next(filter(None, candidates), ENGLISH)


def match_language(tag: str | None) -> str | None:
    """Return the code of our language for a tag such as es-MX, or None if we have none."""
    codes = {code.lower(): code for code in CODES}
    tag = (tag or "").lower().replace("_", "-")
    return codes.get(tag) or codes.get(tag.partition("-")[0])


def language() -> Language:
    """Return the language to answer in."""
    return languages.get_language(language_code())


def translated(text: str) -> str:
    """Return a message in the request's language, as a plain string."""
    return str.__str__(text) if language_code() == ENGLISH else language().translate(text)


def uses_decimal_comma() -> bool:
    """Return whether the visitor writes a half as 0,5, as in Spain but not in Mexico.

    The page's language decides, in the region that `?locale=` or the browser names for it.
    """
    from babel import Locale, UnknownLocaleError  # Reading digits should not wait for this import.

    code = language_code()
    tags = [request.args.get("locale", ""), *request.accept_languages.values()]
    tag = next((tag for tag in tags if match_language(tag) == code), code)
    try:
        locale = Locale.parse(tag.replace("-", "_"))
    except (ValueError, UnknownLocaleError):
        locale = Locale.parse(code.replace("-", "_"))
    return locale.number_symbols["latn"]["decimal"] == ","


def remember_choice(response: Response) -> Response:
    """Keep the language in a cookie, if the page's address chose one."""
    if request.endpoint == "page":
        response.vary.update(["Accept-Language", "Cookie"])
        if chosen := match_language(request.args.get("lang")):
            secure = current_app.config["SESSION_COOKIE_SECURE"]
            response.set_cookie(
                COOKIE, chosen, COOKIE_SECONDS, secure=secure, httponly=True, samesite="Lax"
            )
    return response


def to_html(message: Message) -> Markup:
    """Translate a template's message. Its own text may hold tags, but its values are escaped."""
    values = {
        name: value if isinstance(value, Real) else escape(language().translate(value))
        for name, value in message.values.items()
    }
    return Markup(language().format(language().template_of(message), **values))


def catalogue_for_scripts() -> dict[str, Any]:
    """Return the translations and plural forms that static/js/lib/say.js reads."""
    forms = [language().plural_form(n) for n in range(200)]  # Past 100, the forms repeat.
    return {"translations": language().script_translations, "plural_forms": forms}
