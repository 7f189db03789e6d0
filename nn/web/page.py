"""The page, and the two links that lead into it: `/?key=...` and `/?join=...`."""

from urllib.parse import urlencode

from flask import redirect, render_template, request, session, url_for
from flask.typing import ResponseReturnValue

from nn.text.errors import DigitlabError
from nn.web import access, visitors

SECRETS = {"key": visitors.show_key, "join": visitors.show_code}


def page() -> ResponseReturnValue:
    try:
        if SECRETS.keys() & request.args.keys():
            return let_in()
        visitors.finish_joining()
    except DigitlabError as error:
        return rendered(turned_away=str(error)), 403
    return rendered(), {"Cache-Control": "private, no-cache"}


def let_in() -> ResponseReturnValue:
    """On to the same address without the secret, which so stays out of links that are shared."""
    for name, show in SECRETS.items():
        if name in request.args and access.mode() != "off":
            show(request.args[name])
    rest = urlencode([pair for pair in request.args.items(multi=True) if pair[0] not in SECRETS])
    return redirect(url_for("page") + (rest and f"?{rest}"), 303)


def rendered(turned_away: str | None = None) -> str:
    if role := visitors.role():
        visitors.browser_id()
        session.modified = True  # Each visit renews the cookie.
    return render_template(
        "index.html",
        lab=bool(role),
        role=role,
        has_class=bool(visitors.the_lab().classroom),
        at_this_machine=access.is_at_this_machine(),
        turned_away=turned_away,
    )
