"""What the services and the gateway share: settings, serving, the store, Redis and telemetry."""
