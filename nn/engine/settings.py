"""The base class of layers, augmentations and recipes: settings that check themselves."""

from functools import cache
from typing import Annotated, Any, Literal, get_args, get_origin

import msgspec
import numpy as np

from nn.text.errors import DigitlabError

Count = Annotated[int, msgspec.Meta(ge=1, le=65536)]
Fraction = Annotated[float, msgspec.Meta(ge=0, le=1)]

fields_of = cache(msgspec.structs.fields)


class Settings(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """A read-only record whose fields are converted to their annotated types, or refused."""

    def __post_init__(self) -> None:
        for field in fields_of(type(self)):
            value = getattr(self, field.name)
            try:
                converted = self.convert(field.name, value, field.type)
            except msgspec.ValidationError as error:
                is_choice = get_origin(field.type) is Literal
                advice = f"Choose from {', '.join(get_args(field.type))}" if is_choice else error
                raise DigitlabError(
                    f"{type(self).__name__} cannot have {field.name}={value!r:.80}. {advice}."
                ) from error
            msgspec.structs.force_setattr(self, field.name, converted)

    def convert(self, name: str, value: Any, annotation: Any) -> Any:
        """Return the value of one field as its annotated type."""
        from_numpy = isinstance(value, np.generic | np.ndarray)
        return msgspec.convert(value.tolist() if from_numpy else value, annotation)
