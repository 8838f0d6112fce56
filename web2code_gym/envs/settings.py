"""The arguments of `gym.make`, checked."""

from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, PositiveInt, ValidationError

from web2code_gym.corruption.difficulty import Difficulty
from web2code_gym.limits import MAX_TURNS
from web2code_gym.pages.page import Split


class Settings(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    tasks: Path | None = None
    split: Split = "train"
    reward: Literal["paper"] = "paper"
    history: Literal["chained", "golden"] = "chained"
    turns: Annotated[int, Field(ge=1, le=MAX_TURNS)] | None = None
    difficulty: Annotated[
        Difficulty | None, BeforeValidator(lambda v: v if v is None else Difficulty.parse(v))
    ] = None
    attempts: PositiveInt = 1
    invalid_penalty: Annotated[float, Field(ge=0, allow_inf_nan=False)] = 0.0
    reference: bool = True
    render_mode: Literal["rgb_array"] | None = None

    @classmethod
    def of(cls, arguments: dict[str, Any]) -> "Settings":
        if unknown := arguments.keys() - cls.model_fields.keys():
            raise TypeError(f"Unknown argument {min(unknown)!r}. There are: {', '.join(cls.model_fields)}.")
        try:
            return cls(**arguments)
        except ValidationError as error:
            first = error.errors()[0]
            message = first["msg"].removeprefix("Value error, ")
            raise ValueError(f"{first['loc'][0]}={first['input']!r}: {message}") from None
