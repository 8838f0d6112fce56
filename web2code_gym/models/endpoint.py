"""Where a model is served, and how patiently to ask it."""

from pathlib import Path

from pydantic import BaseModel, ConfigDict, Field, HttpUrl, SecretStr, field_validator


class Endpoint(BaseModel):
    """A model behind an OpenAI-compatible server. docs/models.md explains each field."""

    # A misspelt `api_key` must not be echoed in the error that refuses it.
    model_config = ConfigDict(frozen=True, extra="forbid", hide_input_in_errors=True, allow_inf_nan=False)

    model: str = Field(min_length=1)
    base_url: str
    api_key: SecretStr | None = None
    timeout: float = Field(default=120, gt=0)
    retries: int = Field(default=3, ge=0)
    max_tokens: int = Field(default=2048, gt=0)
    temperature: float = Field(default=0, ge=0)
    cache: bool | Path = True

    @property
    def label(self) -> str:
        return f"{self.model} at {self.base_url}"

    @field_validator("base_url")
    @classmethod
    def _plain_address(cls, address: str) -> str:
        try:
            url = HttpUrl(address)
        except ValueError:
            raise ValueError("it must be an address such as http://127.0.0.1:8000/v1") from None
        if url.username or url.password or url.query or url.fragment:
            raise ValueError("it is shown in messages, so it takes no password or query; use api_key")
        return str(url).rstrip("/")
