"""The base of every value that is compared, stored or read from outside."""

from typing import Any, Self

from pydantic import BaseModel, ConfigDict

_set = object.__setattr__


class Value(BaseModel):
    """Immutable. Fields it does not know are ignored, so a newer writer does not break an older reader."""

    model_config = ConfigDict(frozen=True, coerce_numbers_to_str=True)

    def but(self, **changes: Any) -> Self:
        """As `model_copy`, whose generality is a fifth of the cost of deciding a turn. Nothing is validated."""
        copy = object.__new__(type(self))
        _set(copy, "__dict__", self.__dict__ | changes)
        _set(copy, "__pydantic_fields_set__", self.__pydantic_fields_set__.union(changes))
        _set(copy, "__pydantic_extra__", self.__pydantic_extra__)
        _set(copy, "__pydantic_private__", self.__pydantic_private__)
        return copy


class Section(BaseModel):
    """Part of a file that people edit, where an unknown key is a mistake worth naming."""

    model_config = ConfigDict(frozen=True, extra="forbid")
