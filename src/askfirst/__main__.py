"""The command's first steps, which must work with none of its packages installed."""

import sys

from askfirst._install import MissingExtra, require, version


def main() -> None:
    if sys.argv[1:] == ["--version"]:
        print(f"askfirst {version()}")
        return
    try:
        if sys.argv[1:2] == ["proxy"]:
            require("proxy", "The proxy")
        else:
            require("all", "The command line")
    except MissingExtra as error:
        print(f"askfirst: {error}", file=sys.stderr)
        sys.exit(2)
    from askfirst import _cli

    _cli.main()


if __name__ == "__main__":
    main()
