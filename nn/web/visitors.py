"""Who a visitor to the lab is, and which workspace and models are theirs.

The lab has no accounts. A browser's cookie holds its random `id`, and also `is_owner` once it has
been to the link with the server's key. That same key signs the cookies. A student's
personal link gives another browser their `id`, and the `link` by which it came.
"""

import logging
import secrets
from datetime import timedelta
from hashlib import sha256
from pathlib import Path
from typing import Literal

from flask import Flask, Response, current_app, g, request, session
from flask.typing import ResponseReturnValue
from werkzeug.exceptions import Forbidden, TooManyRequests

from nn.lab.classroom import Classroom, wrong_code_error
from nn.lab.lab import Lab
from nn.lab.workspace import Workspace
from nn.model.network import Network
from nn.store import registry
from nn.store.files import atomic_write, home
from nn.text.errors import DigitlabError
from nn.text.messages import say
from nn.web.access import is_at_this_machine, is_cross_site, is_lab_request
from nn.web.catalogue import RUN_PREFIX, Catalogue, load_cached
from nn.web.guessing import WINDOW_SECONDS, GuessLimiter
from nn.web.page import render_page
from nn.web.replies import describe_disk_error

Role = Literal["owner", "student", "guest"]

KEY_BYTES = 24
logger = logging.getLogger(__name__)


def install(app: Flask, with_class: bool) -> None:
    """Give the app its lab and its key, and guard the lab's routes."""
    key = load_or_create_key(home() / "key")
    app.config.update(
        SECRET_KEY=key,
        # Browsers send a cookie to every port, so the servers of two folders need two names.
        SESSION_COOKIE_NAME=f"digitlab_{sha256(key.encode()).hexdigest()[:8]}",
        SESSION_COOKIE_SAMESITE="Lax",
        PERMANENT_SESSION_LIFETIME=timedelta(days=400),  # Browsers allow no more.
        SESSION_REFRESH_EACH_REQUEST=False,  # Otherwise a slow reply could restore an older cookie.
    )
    app.extensions["lab"] = Lab(with_class=with_class)
    app.extensions["guesses"] = GuessLimiter()
    app.config["START_ID"] = secrets.token_hex(4)
    app.before_request(admit_to_page)
    app.before_request(guard_lab)
    app.after_request(add_start_id)


def add_start_id(response: Response) -> Response:
    """Name this start of the server in the lab's replies, so that a page notices a restart."""
    if is_lab_request():
        response.headers["Digitlab-Start"] = current_app.config["START_ID"]
    return response


def load_or_create_key(path: Path) -> str:
    """Return the key in the file, or a new one if there is none yet.

    A damaged key is left for its owner to restore, because a new one makes every cookie invalid.
    """
    new_key = secrets.token_hex(KEY_BYTES)
    try:
        if path.exists():
            key = path.read_text("utf-8-sig", "replace").strip()
            if len(key) >= len(new_key) and key.isascii() and key.isalnum():
                return key
            if key:
                raise DigitlabError(
                    f"The key in {path} is damaged. Restore it from a backup, or from a link that "
                    "the server printed (the text after key=). Or delete the file to get a new "
                    "key: students and guests then lose the way to their workspaces."
                )
            logger.warning("The key in %s is gone. Earlier links and cookies will not work.", path)
        with atomic_write(path, private=True) as file:
            file.write(new_key.encode())
    except OSError as error:  # A folder that cannot be written is no reason not to read digits.
        message = "The key cannot be kept in %s (%s), so it lasts until the server stops."
        logger.warning(message, path, error.strerror)
    return new_key


def current_lab() -> Lab:
    """Return the lab of the app that is handling this request."""
    return current_app.extensions["lab"]


def role() -> Role | None:
    """Return the visitor's role, or None if they may not use the lab."""
    if is_cross_site():
        return None
    if session.get("is_owner"):
        return "owner"
    if student_workspace():
        return "student"
    return "guest" if current_app.config["LAB"] == "on" or is_at_this_machine() else None


def browser_id() -> str:
    """Return the id in the browser's cookie, and give it one if it has none."""
    if "id" not in session:
        session.permanent = True
    return session.setdefault("id", secrets.token_hex(12))


def student_workspace() -> Workspace | None:
    """Return this browser's workspace in the class, if it has joined."""
    classroom, student_id = current_lab().classroom, session.get("id", "")
    if not (classroom and (student := classroom.entries.get(student_id))):
        return None
    is_link_valid = session.get("link", student.secret) == student.secret
    return classroom.workspaces.get(student_id) if is_link_valid else None


def workspace(*, to_add_to: bool = False) -> Workspace:
    """Return the visitor's workspace, or raise Forbidden.

    A server has a limited number of places for guests. A guest takes one only `to_add_to` it.
    """
    visitor, lab = role(), current_lab()
    if visitor == "owner":
        return lab.owner
    if visitor == "guest":
        return (lab.guests.open if to_add_to else lab.guests.peek)(browser_id()).visited()
    if visitor and (own := student_workspace()):
        return own.visited()
    raise Forbidden(reason_for_refusal())


def has_workspace() -> bool:
    """Return whether the visitor is a browser that may use the lab. A program has no cookie."""
    return role() is not None and "id" in session


def guard_lab() -> ResponseReturnValue | None:
    """Answer 403 to a request for the lab from a visitor who may not use it."""
    if is_lab_request():
        finish_joining()
        if not role():
            return refuse(reason_for_refusal())
    return None


def refuse(reason: str) -> ResponseReturnValue:
    """Return a 403 that tells a student's page whether there is a class for them to have left."""
    return {"error": reason, "has_class": bool(current_lab().classroom)}, 403


def reason_for_refusal() -> str:
    """Return the message for a visitor who may not use the lab."""
    if is_cross_site():
        return say("The lab does not answer another site's pages.")
    if current_lab().classroom:
        return say("You are not in this class. To join, open the link on your teacher's screen.")
    return say("The lab is for this server's owner. Open the link that it printed as it started.")


def admit_to_page() -> ResponseReturnValue | None:
    """Act on `/?key=`, `/?join=` and `/?me=`, and note the visitor's role for the template."""
    if request.endpoint != "page":
        return None
    refusal, status, headers = "", 403, {}
    try:
        if "key" in request.args:
            become_owner(request.args["key"])
        if "me" in request.args:
            follow_personal_link(request.args["me"])
        if "join" in request.args:
            start_joining(request.args["join"])
        else:
            finish_joining()
    except DigitlabError as error:
        refusal = str(error)
    except OSError as error:
        refusal, status = describe_disk_error(error)
    except TooManyRequests as error:
        refusal, status, headers = error.description, 429, {"Retry-After": str(WINDOW_SECONDS)}
    g.role, g.has_class = role(), bool(current_lab().classroom)
    if g.role:
        browser_id()
        session.modified = True  # Each visit renews the cookie.
    return (render_page(turned_away=refusal), status, headers) if refusal else None


def become_owner(key: str) -> None:
    """Make this browser the owner's if the key is right, and bring its earlier work along."""
    if not secrets.compare_digest(key.strip().encode(), current_app.config["SECRET_KEY"].encode()):
        raise DigitlabError(
            say("That is not this server's key. Open the whole link that it printed as it started.")
        )
    if "link" not in session:  # A browser that has only borrowed a student's place takes nothing.
        lab = current_lab()
        lab.guests.hand_over(browser_id(), lab.owner)
        if lab.classroom:
            lab.classroom.hand_over(browser_id(), lab.owner)
    session.clear()  # The old id may still be a student's.
    session["is_owner"] = True


def start_joining(code: str) -> None:
    """Check a class's code, and note it in the cookie for `finish_joining`.

    Joining takes two requests, so that an app that only previews the link takes no place in class.
    """
    if role() in ("owner", "student"):
        return
    classroom = class_to_enter()
    if not current_app.extensions["guesses"].check(lambda: classroom.is_code(code)):
        raise wrong_code_error()
    if "link" in session:  # Its id is a student's, whose link no longer lets this browser in.
        session.clear()
    browser_id()
    session["code"] = classroom.code


def follow_personal_link(secret: str) -> None:
    """Make this browser the student's whose link it has opened."""
    if role() == "owner":
        raise DigitlabError(
            say("That is a student's link, and this browser is the teacher's. Send it to them.")
        )
    secret = secret.strip().lower()
    if not (student_id := class_to_enter().find_by_secret(secret)):
        raise DigitlabError(say("That link no longer works. Ask your teacher for your new one."))
    if session.get("id") != student_id or "link" in session:
        session.clear()
        session.update(id=student_id, link=secret)
        session.permanent = True


def class_to_enter() -> Classroom:
    """Return the class for a visitor who has come by one of its links."""
    if not (classroom := current_lab().classroom):
        raise DigitlabError(say("No class is running here now. Ask your teacher for a new link."))
    return classroom


def finish_joining() -> None:
    """Admit a browser whose cookie holds the class's code, with the work that it did as a guest."""
    if "code" in session and (classroom := current_lab().classroom) and not is_cross_site():
        code = session.pop("code")
        try:
            current_lab().guests.hand_over(browser_id(), classroom.admit(browser_id(), code))
        except OSError:
            session["code"] = code  # The next request tries again, so that no work is left behind.
            raise


class LabCatalogue(Catalogue):
    """The public models, and the visitor's own saved models and runs."""

    def paths(self) -> dict[str, Path]:
        """Return the files of the public models, and then of the visitor's."""
        if "model_paths" not in g:  # The folder is listed once a request, not once for each model.
            own = registry.list_models(workspace().models) if has_workspace() else {}
            g.model_paths = self.public | own | self.public
        return g.model_paths

    def listed_names(self) -> list[str]:
        """Return the names that a program may use, or for a browser those it may look into."""
        return list(self.paths() | ({} if has_workspace() else owners_models_for_reading()))

    def network(self, name: str) -> Network:
        """Return the network of a model, or of a run as it is now."""
        if name not in self.public and name not in self.paths():
            if name.startswith(RUN_PREFIX) and has_workspace():
                return workspace().runs.get(name.removeprefix(RUN_PREFIX)).snapshot()
            if path := owners_models_for_reading().get(name):
                return load_cached(path)
        return super().network(name)


def owners_models_for_reading() -> dict[str, Path]:
    """Return the owner's models if a guest at this machine is calling the public API.

    The owner's own programs have no cookie. Other routes would give away the models' weights.
    """
    is_allowed = request.blueprint == "api" and role() == "guest" and is_at_this_machine()
    return registry.list_models() if is_allowed else {}
