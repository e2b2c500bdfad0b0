"""The public door: gRPC, HTTP/JSON and the studio."""
