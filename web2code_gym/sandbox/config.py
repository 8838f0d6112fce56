"""What a site's programs may use."""

from pathlib import Path
from typing import Any

from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    NonNegativeFloat,
    PositiveFloat,
    PositiveInt,
    SerializerFunctionWrapHandler,
    model_serializer,
)

# Released logs lack these keys, and would not resume if a config had them.
_STORED_IF_CHANGED = "build_seconds", "cpu_seconds"


class Sandbox(BaseModel):
    """docs/sandbox.md explains each field."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    start_seconds: PositiveFloat = 30
    command_seconds: PositiveFloat = 30
    build_seconds: NonNegativeFloat = 90
    cpu_seconds: PositiveFloat = 300
    life_seconds: PositiveFloat = 1800
    memory_mb: PositiveInt = 1024
    disk_mb: PositiveInt = 1024
    processes: int = Field(default=64, ge=4)
    output_mb: PositiveInt = 16
    network: bool | tuple[str, ...] = False
    runtimes: tuple[Path, ...] = ()
    hidden: tuple[Path, ...] = ()
    unsafe_without_isolation: bool = False

    def lists(self, address: str) -> bool:
        """Whether `network` names this HOST:PORT."""
        listed = {each.lower() for each in self.network} if isinstance(self.network, tuple) else set()
        return bool({address, address.removesuffix(":443")} & listed)

    @model_serializer(mode="wrap")
    def _stored(self, dump: SerializerFunctionWrapHandler) -> dict[str, Any]:
        usual = {name: Sandbox.model_fields[name].default for name in _STORED_IF_CHANGED}
        return {name: value for name, value in dump(self).items() if (name, value) not in usual.items()}
