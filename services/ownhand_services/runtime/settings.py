"""Every setting. Each comes from the environment, as OWNHAND_ and its name in capitals."""

from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field, SecretStr, ValidationError
from pydantic_settings import BaseSettings, SettingsConfigDict

from ownhand.errors import OwnhandError
from ownhand_services.runtime.sockets import host_port

GRPC_PORTS = {"gateway": 50051, "segmentation": 50052, "training": 50053, "synthesis": 50054, "worker": 50055}
"""Each process, and its port unless `grpc_port` is set."""

Port = Annotated[int, Field(ge=0, le=65535)]
Level = Annotated[Literal["DEBUG", "INFO", "WARNING", "ERROR"], BeforeValidator(str.upper)]


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="OWNHAND_", env_ignore_empty=True, frozen=True)

    # Not `data`: OWNHAND_DATA is where tests find real ink.
    data_dir: Path = Field(default_factory=lambda: Path.home() / ".local" / "share" / "ownhand")
    store_url: str = ""
    redis_url: SecretStr = SecretStr("redis://127.0.0.1:6379/0")
    redis_password: SecretStr | None = None

    host: str = "127.0.0.1"
    http_port: Port = 8080
    grpc_port: Port | None = None
    socket: Path | None = None
    tls_cert: Path | None = None
    tls_key: Path | None = None

    api_key: SecretStr | None = None
    internal_key: SecretStr | None = None
    segmentation_address: str = f"127.0.0.1:{GRPC_PORTS['segmentation']}"
    training_address: str = f"127.0.0.1:{GRPC_PORTS['training']}"
    synthesis_address: str = f"127.0.0.1:{GRPC_PORTS['synthesis']}"

    rate_limit: float = Field(default=1000, gt=0, le=1e6)
    max_calls: int = Field(default=128, ge=1)
    max_streams: int = Field(default=256, ge=1)
    style_cache_mb: int = Field(default=160, ge=1)
    connection_age_seconds: float = Field(default=60, ge=1)
    drain_seconds: float = Field(default=20, ge=0)

    log_level: Level = "INFO"
    metrics_port: Port | None = None
    otlp_endpoint: str = ""

    @classmethod
    def load(cls, **options: Any) -> "Settings":
        """The environment's settings under those `options` that are not None."""
        try:
            return cls(**{name: value for name, value in options.items() if value is not None})
        except ValidationError as error:
            first = error.errors()[0]
            raise OwnhandError(f"OWNHAND_{str(first['loc'][0]).upper()}: {first['msg'].lower()}") from None

    @classmethod
    def variables(cls) -> list[str]:
        return [f"OWNHAND_{name.upper()}" for name in cls.model_fields]

    def environment(self) -> dict[str, str]:
        """The variables that give another process these settings."""
        values = {name: getattr(self, name) for name in self.model_fields_set}
        plain = {name: v.get_secret_value() if isinstance(v, SecretStr) else v for name, v in values.items()}
        return {f"OWNHAND_{name.upper()}": str(value) for name, value in plain.items() if value is not None}

    def address_of(self, backend: str) -> str:
        return str(getattr(self, f"{backend}_address"))

    def grpc_address(self, process: str) -> str:
        """Where that process listens."""
        if self.socket:
            return f"unix:{self.socket}"
        return host_port(self.host, GRPC_PORTS[process] if self.grpc_port is None else self.grpc_port)

    def internal_keys(self) -> list[str]:
        """The first is sent and any is accepted, so that the key can be changed without a pause."""
        keys = self.internal_key.get_secret_value().replace(",", " ").split() if self.internal_key else []
        if not keys or not all(key.isascii() and key.isprintable() for key in keys):
            raise OwnhandError("set OWNHAND_INTERNAL_KEY to one long random ASCII secret, the same for every service")
        return keys
