"""What an operator can set. Each setting is also an environment variable."""

import ipaddress
import os
from typing import Any

from pydantic import ByteSize, Field, SecretStr, ValidationError
from pydantic_settings import BaseSettings, SettingsConfigDict

from sqerr.errors import nearest, problem, quoted
from sqerr.server.container import default_workers

PREFIX = "SQERR_"


class Settings(BaseSettings):
    """These settings come from arguments, or else from the environment."""

    model_config = SettingsConfigDict(env_prefix=PREFIX, env_ignore_empty=True, frozen=True)

    host: str = "127.0.0.1"
    port: int = Field(default=8000, ge=0, le=65535)
    workers: int = Field(default_factory=default_workers, ge=1)
    max_body: ByteSize = Field(default=ByteSize(256 * 2**20), ge=1)
    max_in_flight: ByteSize = Field(default=ByteSize(96 * 2**20), ge=1)
    body_timeout: float = Field(default=20, gt=0, le=3600)
    token: SecretStr | None = None
    allow_anonymous: bool = False

    @classmethod
    def for_serving(cls, **flags: Any) -> "Settings":
        """Return the settings of the flags and the environment. Refuse mistyped or unsafe ones."""
        known = [PREFIX + name.upper() for name in cls.model_fields]
        for name in os.environ:
            if name.upper().startswith(PREFIX) and name.upper() not in known:
                near = nearest(name[len(PREFIX) :], list(cls.model_fields))
                hint = f" Did you mean {PREFIX}{near.upper()}?" if near else ""
                detail = f"{quoted(name)} is not a setting.{hint} Fix or unset it."
                raise problem("unknown-field", detail)
        try:
            settings = cls(**{name: value for name, value in flags.items() if value is not None})
        except ValidationError as error:
            first = error.errors()[0]
            name = str(first["loc"][0])
            place = (
                f"--{name.replace('_', '-')}"
                if flags.get(name) is not None
                else PREFIX + name.upper()
            )
            raise problem("invalid-value", f"{place}: {first['msg']}.") from None
        if not (settings.is_loopback or settings.token or settings.allow_anonymous):
            detail = (
                f"other machines could reach {quoted(settings.host)}. Set SQERR_TOKEN, "
                "or SQERR_ALLOW_ANONYMOUS=true to serve without one."
            )
            raise problem("invalid-value", detail)
        return settings

    @property
    def is_loopback(self) -> bool:
        """Return whether only this machine can reach the host."""
        try:
            return ipaddress.ip_address(self.host.strip("[]")).is_loopback
        except ValueError:
            return self.host == "localhost"
