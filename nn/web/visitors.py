"""Who is asking, by their signed cookie, and the workspace that is theirs.

The cookie holds the browser's `id`, and `is_owner` once that browser has shown the key.
"""

import secrets
from typing import Literal

from flask import current_app, request, session
from werkzeug.exceptions import Forbidden

from nn.lab import Lab
from nn.lab.workspace import Workspace
from nn.text.errors import DigitlabError
from nn.text.messages import say
from nn.web import access

Role = Literal["owner", "student", "guest"]


def the_lab() -> Lab:
    return current_app.extensions["lab"]


def role() -> Role | None:
    """None is no lab."""
    if access.mode() == "off" or access.is_foreign():
        return None
    if session.get("is_owner"):
        return "owner"
    if students_workspace():
        return "student"
    return "guest" if access.mode() == "on" or access.is_at_this_machine() else None


def students_workspace() -> Workspace | None:
    classroom = the_lab().classroom
    return classroom.workspaces.get(session.get("id", "")) if classroom else None


def workspace(*, to_add_to: bool = False) -> Workspace:
    """The visitor's own. A guest takes up one of the server's places only by adding to theirs."""
    who, lab = role(), the_lab()
    if who == "owner":
        return lab.owner
    if who == "guest":
        return (lab.guests.open if to_add_to else lab.guests.peek)(browser_id()).visited()
    if who and (own := students_workspace()):
        return own.visited()
    raise Forbidden(refusal())


def browser_id() -> str:
    """Asking for it gives a new browser its cookie."""
    if "id" not in session:
        session.permanent = True
    return session.setdefault("id", secrets.token_hex(12))


def refusal() -> str:
    if access.mode() == "off":
        return say(
            "The lab is closed. Run `digitlab serve` on your own machine, or set DIGITLAB_LAB=1."
        )
    if access.is_foreign():
        return say("The lab does not answer another site's pages.")
    if the_lab().classroom:
        return say("You are not in this class. To join, open the link on your teacher's screen.")
    return say("The lab is for this server's owner. Open the link that it printed as it started.")


def guard_lab() -> None:
    if f"{request.path}/".startswith("/lab/"):
        finish_joining()
        if not role():
            raise Forbidden(refusal())


def show_key(key: str) -> None:
    if not secrets.compare_digest(key.strip().encode(), current_app.config["SECRET_KEY"].encode()):
        raise DigitlabError(
            say("That is not this server's key. Open the whole link that it printed as it started.")
        )
    lab, browser = the_lab(), browser_id()
    lab.guests.hand_over(browser, lab.owner)
    if lab.classroom and (as_student := students_workspace()):
        lab.owner.take_over(as_student)
        lab.classroom.remove(browser)
    session["is_owner"] = True


def show_code(code: str) -> None:
    """Joining ends with the next request. What only previews a link keeps no cookie to bring."""
    if role() in ("owner", "student"):
        return
    if not (classroom := the_lab().classroom):
        raise DigitlabError(say("No class is running here now. Ask your teacher for a new link."))
    classroom.check_code(code)
    browser_id()
    session["code"] = classroom.register.code


def finish_joining() -> None:
    if "code" in session and (classroom := the_lab().classroom) and not access.is_foreign():
        the_lab().guests.hand_over(browser_id(), classroom.admit(browser_id(), session.pop("code")))
