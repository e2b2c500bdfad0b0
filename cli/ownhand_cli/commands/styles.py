"""`ownhand styles`: what can be given to `--style`."""

from typing import Annotated

from typer import Option

from ownhand_cli.remote import Remote, Server
from ownhand_cli.terminal import new_app

app = new_app()


@app.command()
def styles(
    names: Annotated[bool, Option("--names", help="Print only the names, one a line.")] = False,
    server: Server = None,
) -> None:
    """List the built-in styles. The first is the default."""
    from ownhand.style import builtin_names, builtin_style

    if names or server:
        print("\n".join(Remote(server).style_names() if server else builtin_names()))
        return
    for name in builtin_names():
        style = builtin_style(name)
        print(f"{name:<18}slant {style.slant:>3.0f}°   joins {style.joining:>4.0%} of its small letters")
